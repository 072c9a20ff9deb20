"""The model made no change for `--task` that passed (`fix`).

The page may be sound, but it is not what was asked for. The result's note says why the conversation ended.

```sh
uiproof fix site --model caller --task "Remove the banner"   # exits with 4, to be answered
```

Instead, read the transcript. If the task removes or changes content, name it: `--may-change .banner`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "TASK_NOT_DONE",
    "error",
    "gate",
    __name__,
    suggestion="Read the transcript. If the task removes or changes content, name that with --may-change.",
)
