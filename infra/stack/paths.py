"""Where the installed programs are. All stacks of a checkout share them."""

import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
HOME = CHECKOUT / ".stack"
TOOLS = HOME / "tools"
BIN = TOOLS / "bin"
JDK = TOOLS / "lib/jvm"
JARS = HOME / "jars"
SCRIPTS = Path(sys.executable).parent  # those of this Python's packages
