"""Unsupervised skill discovery for any Gymnasium environment."""

import importlib
from typing import TYPE_CHECKING, Any

from etude.envs.registration import register_ids

# Names load on first use, so `etude --help` and `etude.load` never pay for JAX or Numba.
_HOMES = {
    "check": "api.checking",
    "discover": "api.discovery",
    "resume": "resuming",
    "solve": "api.solving",
    "compose": "api.composing",
    "prune": "api.pruning",
    "compare": "study.comparing",
    "write_report": "study.reporting",
    "reproduce": "papers.reproducing",
    "export": "api.exporting",
    "evaluate": "api.evaluation",
    "load": "agents.file",
    "rank": "tasks.ranking",
    "SkillEnv": "tasks.skill_env",
    "Skills": "skills.base",
    "Agent": "agents.agent",
    "Returns": "measures.returns",
    "Study": "study.results",
    "Evaluation": "measures.evaluation",
    "Continual": "methods.continual",
    "DISk": "methods.disk",
    "Gate": "neural.incremental.settings",
    "Master": "neural.incremental.settings",
    "CSD": "methods.csd",
    "CSF": "methods.csf",
    "DADS": "methods.dads",
    "DIAYN": "methods.diayn",
    "DUSDi": "methods.dusdi",
    "Focus": "methods.focus",
    "LSD": "methods.lsd",
    "METRA": "methods.metra",
    "VIC": "methods.vic",
    "Objective": "neural.objective",
    "Transitions": "neural.objective",
    "Incremental": "neural.incremental.objective",
    "Steps": "neural.incremental.objective",
    "Prior": "core.priors",
    "forward": "core.networks",
    "init_layers": "core.networks",
    "SAC": "neural.settings",
    "QLearning": "tabular.objective",
    "SkillQLearning": "tabular.objective",
    "Tables": "tabular.objective",
    "EtudeError": "core.errors",
    "EnvError": "core.errors",
    "FileError": "core.errors",
    "LimitError": "core.errors",
    "NonFiniteError": "core.errors",
    "SettingError": "core.errors",
    "VariableError": "core.errors",
}
__all__ = list(_HOMES)
__version__ = "0.1.0"

register_ids()

if TYPE_CHECKING:
    from etude.agents.agent import Agent as Agent
    from etude.agents.file import load as load
    from etude.api.checking import check as check
    from etude.api.composing import compose as compose
    from etude.api.discovery import discover as discover
    from etude.api.evaluation import evaluate as evaluate
    from etude.api.exporting import export as export
    from etude.api.pruning import prune as prune
    from etude.api.solving import solve as solve
    from etude.core.errors import EnvError as EnvError
    from etude.core.errors import EtudeError as EtudeError
    from etude.core.errors import FileError as FileError
    from etude.core.errors import LimitError as LimitError
    from etude.core.errors import NonFiniteError as NonFiniteError
    from etude.core.errors import SettingError as SettingError
    from etude.core.errors import VariableError as VariableError
    from etude.core.networks import forward as forward
    from etude.core.networks import init_layers as init_layers
    from etude.core.priors import Prior as Prior
    from etude.measures.evaluation import Evaluation as Evaluation
    from etude.measures.returns import Returns as Returns
    from etude.methods.continual import Continual as Continual
    from etude.methods.csd import CSD as CSD
    from etude.methods.csf import CSF as CSF
    from etude.methods.dads import DADS as DADS
    from etude.methods.diayn import DIAYN as DIAYN
    from etude.methods.disk import DISk as DISk
    from etude.methods.dusdi import DUSDi as DUSDi
    from etude.methods.focus import Focus as Focus
    from etude.methods.lsd import LSD as LSD
    from etude.methods.metra import METRA as METRA
    from etude.methods.vic import VIC as VIC
    from etude.neural.incremental.objective import Incremental as Incremental
    from etude.neural.incremental.objective import Steps as Steps
    from etude.neural.incremental.settings import Gate as Gate
    from etude.neural.incremental.settings import Master as Master
    from etude.neural.objective import Objective as Objective
    from etude.neural.objective import Transitions as Transitions
    from etude.neural.settings import SAC as SAC
    from etude.papers.reproducing import reproduce as reproduce
    from etude.resuming import resume as resume
    from etude.skills.base import Skills as Skills
    from etude.study.comparing import compare as compare
    from etude.study.reporting import write_report as write_report
    from etude.study.results import Study as Study
    from etude.tabular.objective import QLearning as QLearning
    from etude.tabular.objective import SkillQLearning as SkillQLearning
    from etude.tabular.objective import Tables as Tables
    from etude.tasks.ranking import rank as rank
    from etude.tasks.skill_env import SkillEnv as SkillEnv


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'etude' has no attribute {name!r}")
    return getattr(importlib.import_module(f"etude.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
