"""Compares the sidecar of random kernels, and the LLVM declarations made from it, with the SPIR-V that DPC++ builds.

Usage: compare_captures.py SYCLCHECK [--first SEED] [--count N], with icpx and llvm-spirv on the path.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from random_kernels import PRELUDE, Writer
from spirv_kernels import Module

KERNELS_PER_FILE = 240
# Without optimisation, a parameter has only the attributes that the front end gave it.
FLAGS = ["-fsycl", "-fsycl-device-only", "-fsycl-device-obj=spirv", "-fno-sycl-early-optimizations", "-w",
         "-fno-sycl-dead-args-optimization", "-fno-sycl-instrument-device-code", "-fno-discard-value-names"]

# Each parameter's name, and its type as LLVM spells it.
Signature = list[tuple[str, str]]


def run(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def compiled(source: Path) -> dict[str, Signature]:
    run(["icpx", *FLAGS, source.name, "-o", "kernels.spv"], source.parent)
    kernels = Module(run(["llvm-spirv", "-to-text", "kernels.spv", "-o", "-"], source.parent)).kernels()
    # Wide characters are marked as extended to the 32 bits that they have already.
    return {symbol: [(re.sub(r"^_?_arg_|\d*(\.coerce)?\d*$", "", name), re.sub(r"i32 .*ext", "i32", spelled))
                     for name, spelled in parameters]
            for symbol, parameters in kernels.items()}


def predicted(binary: str, source: Path) -> dict[str, Signature]:
    """The kernels that get a declaration."""
    run([binary, "metadata", source.name, "-o", "kernels.json"], source.parent)
    kernels = {it["symbol"]: it for it in json.loads((source.parent / "kernels.json").read_text())["kernels"]}
    code = run([binary, "codegen", "kernels.json", "--emit", "llvm"], source.parent)
    found = {}
    for symbol, lines in re.findall(r"^declare .* @(\w+)\(((?:\n  .*)*)", code, re.MULTILINE):
        names = [it["name"] for it in kernels[symbol]["parameters"]]
        found[symbol] = list(zip(names, re.findall(r"^  (.*) %", lines, re.MULTILINE), strict=True))
    return found


def agrees(symbol: str, ours: Signature, truth: Signature | None) -> bool:
    """In a free function, DPC++ names the parts of an accessor after no parameter."""
    if truth is not None and "__sycl_kernel_" in symbol:
        return [spelled for _, spelled in ours] == [spelled for _, spelled in truth]
    return ours == truth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=240)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    exact = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cpp")
        for start in range(0, len(seeds), KERNELS_PER_FILE):
            source.write_text(PRELUDE + "".join(Writer(seed).program() for seed in seeds[start:start + KERNELS_PER_FILE]))
            truth = compiled(source)
            for symbol, ours in predicted(options.binary, source).items():
                if agrees(symbol, ours, truth.get(symbol)):
                    exact += 1
                    continue
                wrong += 1
                seed = re.findall(r"(?:KILi|[Ff])(\d+)", symbol)[0]
                print(f"{Writer(int(seed)).program()}{symbol}\nDPC++:     {truth.get(symbol)}\nsyclcheck: {ours}\n")
    print(f"{exact}/{len(seeds)} kernels exact, {wrong} wrong, {len(seeds) - exact - wrong} left out")
    return int(wrong > 0 or exact < 0.9 * len(seeds))


if __name__ == "__main__":
    sys.exit(main())
