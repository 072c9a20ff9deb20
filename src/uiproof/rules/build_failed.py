"""The app's source does not build (`build`).

```js
import { Wallett } from "lucide-react";
```

Instead, mend the line that is named.
"""

from uiproof.rules._base import Rule

RULE = Rule("BUILD_FAILED", "error", "build", __name__, suggestion="Mend the source at that place.")
