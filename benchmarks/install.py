"""Install a wheel, then the last commit by git URL, each in a new environment, and use each.

python benchmarks/install.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import quality
from timing import EXAMPLES, timed

REPOSITORY = EXAMPLES.parent


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", root]
        subprocess.run([*build, REPOSITORY], check=True)
        sources = {"wheel": next(root.glob("*.whl")), "git": f"git+{REPOSITORY.as_uri()}"}
        for kind, source in sources.items():
            programs, folder = root / kind / "bin", root / f"{kind}-work"
            subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
            print(f"{kind} install: {timed([programs / 'pip', 'install', '--quiet', source])}")
            folder.mkdir()
            for name in "taxi", "point":
                case = quality.CASES[name]
                shutil.copy(EXAMPLES / f"{name}.py", folder)
                arguments = ["discover", Path(case.env).name, *case.flags.split(), "--out", name]
                cost = timed([programs / "etude", *arguments], cwd=folder)
                print(f"{kind} {name}: {case.measure(folder / name)}; {cost}", flush=True)


if __name__ == "__main__":
    main()
