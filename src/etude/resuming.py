"""`resume`, for the folder of any long command."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from etude.api.resuming import resume_run
from etude.core.errors import SettingError
from etude.core.settings import Method
from etude.papers.reproducing import COMMAND, resume_reproduction
from etude.report.display import Display
from etude.study.comparing import resume_study
from etude.study.folder import is_study
from etude.worlds.source import EnvLike, find_phases


def resume(
    out: str | os.PathLike[str],
    env: EnvLike | Sequence[EnvLike] | None = None,
    *,
    method: type[Method] | Method | None = None,
    progress: bool | Display = True,
    callback: Callable[..., object] | None = None,
) -> Any:
    """Finish what `discover`, `solve`, `compare` or `reproduce` began in the folder `out`.

    The result is the same as if it had not stopped.

    `env` is needed only if the run was given a lambda, an instance, or something defined in the
    main script, since those cannot be found again. For a changing world, list every phase.
    The same goes for `method`, a class of your own or its object. `callback` is as for the
    command that began the run.
    """
    folder = Path(out).expanduser()
    if not (is_study(folder) or (folder / COMMAND).exists()):
        return resume_run(out, env, method=method, progress=progress, callback=callback)
    if method or callback:
        raise SettingError("`method` and `callback` are for single runs. Leave them out.")
    if is_study(folder):
        return resume_study(folder, None if env is None else find_phases(env)[0], progress)
    return resume_reproduction(folder, progress)
