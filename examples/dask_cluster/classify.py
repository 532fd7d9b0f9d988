"""Classify a large JSONL file on a Dask cluster, by calling `maxent-tc classify --cluster`."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("input")
parser.add_argument("--scheduler", default="local", metavar="ADDRESS", help="a running cluster")
given = parser.parse_args()
command = "classify", given.model, given.input, "--json", "--cluster", given.scheduler
sys.exit(subprocess.call([sys.executable, "-m", "maxent_tc", *command]))
