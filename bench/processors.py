"""Encodes with one model on the code that older processors run, and compares the classes.

--hold limits the convolutions to an older instruction set. --emulate needs Debian's qemu-user and
is slow, but there the C library and all our other loops take their older paths too.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from astropy.table import Table
from programs import BIN, print_table, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model.h5")
    parser.add_argument("classes", type=Path, help="the folder of a tree of that model's codes")
    parser.add_argument("input", nargs="+", help="galaxies, as for vqtrain")
    parser.add_argument("--hold", nargs="*", default=("AVX2", "SSE41"), help="oneDNN's names")
    parser.add_argument("--emulate", nargs="*", default=(), help="QEMU's, such as Nehalem")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        codes, assigned = Path(folder, "codes.fits"), Path(folder, "assigned.fits")
        encode = [BIN / "vqtrain", "encode", options.model, *options.input, "-o", codes]
        encode += ["--device", "cpu", "--no-measure", "--force", "--quiet"]

        def classify(*launcher: str) -> tuple[np.ndarray, np.ndarray]:
            subprocess.run([*launcher, *map(os.fspath, encode)], check=True)
            run("hcluster", "assign", options.classes, codes, "-o", assigned, "--force")
            return np.array(Table.read(codes)["code"]), np.array(Table.read(assigned)["cluster"])

        launchers = {f"held to {isa}": ["env", f"ONEDNN_MAX_CPU_ISA={isa}"] for isa in options.hold}
        launchers |= {f"{cpu}, emulated": ["qemu-x86_64", "-cpu", cpu] for cpu in options.emulate}
        own_codes, own_classes = classify()
        rows = []
        for name, launcher in launchers.items():
            other_codes, other_classes = classify(*launcher)
            changed_codes = np.any(other_codes != own_codes, axis=1).sum()
            rows.append([name, len(own_codes), changed_codes, (other_classes != own_classes).sum()])
    print_table(["Processor", "Galaxies", "Codes that change", "Classes that change"], rows)


if __name__ == "__main__":
    main()
