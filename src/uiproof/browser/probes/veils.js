// Ways of putting something out of sight that leave its rectangle where it was.
{
  const { AXES } = uiproof;

  // How much of a gradient mask, at its far end, lets nothing through.
  function maskedShare(gradient, length) {
    const tail = /((?:, )?rgba\([^)]*, 0\)(?: [\d.]+(?:px|%))*)+\)$/.exec(gradient)?.[0];
    if (!tail || !/^linear/.test(gradient)) return 0;
    if (!/rgb\(|, (0\.\d+|1)\)/.test(gradient)) return 1;
    const [, from, unit] = /\) ([\d.]+)(px|%)/.exec(tail) ?? [];
    return from && !/to (left|right)|(90|270)deg/.test(gradient) ? 1 - from / (unit === "%" ? 100 : length) : 0;
  }

  // What a box's ancestors do to it that rectangles do not show.
  function effects(box) {
    if (!box) return { veiled: false, shaped: false, slit: false };
    if (box.effects) return box.effects;
    const above = effects(box.parent);
    const { style, element } = box;
    const blur = /blur\(([\d.]+)px/.exec(style.filter)?.[1] >= 1.5;
    const wiped = /opacity\(0(\.[01]\d*)?\)|brightness\((0|\d{2,})\)|contrast\(0\)/.test(style.filter);
    const masked = /gradient\(/.test(style.maskImage) && maskedShare(style.maskImage, box.rect.height) > 0.45;
    // A scroller with a window too small to read through.
    const scrolls = (axis) => element[`scroll${axis.size}`] > element[`client${axis.size}`] * 2;
    const slit = box.inner.scroller === box && AXES.some((axis) => scrolls(axis) && element[`client${axis.size}`] < 48);
    return (box.effects = {
      veiled: above.veiled || blur || wiped || masked,
      shaped: above.shaped || style.clipPath !== "none" || (style.clip !== "auto" && box.position === "absolute"),
      slit: above.slit || slit,
    });
  }

  // Set far outside the page, as a skip link is. In a right-to-left page that is room one can scroll to.
  const banished = (box) =>
    box.rect.right < -3000 && uiproof.between(box, null).some((step) => step.position === "absolute");

  Object.assign(uiproof, { effects, banished });
}
