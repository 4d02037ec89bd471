"""An environment of its own for factloom and for each peer, and running a program of `jobs` in one."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, timed

JOBS = ROOT / "benchmarks" / "jobs"
NLTK_DATA = ["averaged_perceptron_tagger_eng", "brown", "punkt", "punkt_tab", "treebank"]
FETCH_SPACY_MODEL = "import spacy.cli; spacy.cli.download('en_core_web_sm')"  # which it does with pip
FETCH_NLTK_DATA = f"import nltk; nltk.download({NLTK_DATA}, 'nltk_data', raise_on_error=True)"


@dataclass(frozen=True)
class System:
    packages: tuple[str, ...]
    download: str = ""  # Python that fetches the data that it needs


SYSTEMS = {
    "factloom": System((str(ROOT),)),
    "cocoindex": System(("cocoindex==1.0.26",)),
    "pipefunc": System(("pipefunc==0.93.2",)),
    "joblib": System(("joblib==1.6.0",)),
    "semantica": System(("semantica[nlp-spacy]==0.7.0", "pip"), FETCH_SPACY_MODEL),
    "graphrag": System(("graphrag==3.3.0",), FETCH_NLTK_DATA),
}


@dataclass(frozen=True)
class Environments:
    home: Path

    def program(self, system, name="python"):
        return self.home / system / "bin" / name

    def install(self, system):
        """Make a system's environment. A peer's is kept if it is complete; this checkout's never is."""
        folder, packages = self.home / system, SYSTEMS[system].packages
        receipt = folder / "installed.txt"
        if system != "factloom" and receipt.exists() and receipt.read_text() == " ".join(packages):
            return
        print(f"Installing {system} into {folder}", flush=True)
        _uv("venv", "--clear", "--python", sys.executable, folder)
        _uv("pip", "install", "--compile-bytecode", "--python", folder, *packages)
        if download := SYSTEMS[system].download:
            subprocess.run([self.program(system), "-c", download], cwd=folder, check=True)
        receipt.write_text(" ".join(packages))

    def run(self, system, job, folder, *arguments):
        return timed([self.program(system), JOBS / f"{job}.py", *arguments], folder)


def _uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)
