// The one probe of the launch-per-check baseline: how many boxes pass the screen's edge.
[...document.querySelectorAll("*")].filter((element) => element.getBoundingClientRect().right > innerWidth).length;
