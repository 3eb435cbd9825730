"""How quickly a comparison of 20 runs opens.

    python -m benchmarks.comparing [SECONDS]

It races four strategies on the damped spring example, five runs of SECONDS each (2 by default), and opens
them in a server that has not read them before. It needs the `test` extra, Chromium and chromedriver.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from paretoscope.examples import EXAMPLES

from benchmarks.dashboard import chromium

_COMMAND = [sys.executable, "-m", "paretoscope"]
_DRAWN = """
const [runs, done] = arguments;
(function look() {
  if (document.querySelectorAll("#guess-plots .hm image").length >= runs) done(performance.now());
  else requestAnimationFrame(look);
})();
"""


def main() -> None:
    seconds = sys.argv[1] if len(sys.argv) > 1 else "2"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = scratch
        table = Path(scratch, "spring.csv")
        table.write_bytes(EXAMPLES["spring"].to_csv())
        race = ["--race=classic,hill-climb,random", "--replicates=5", f"--seconds={seconds}", "--json"]
        runs = json.loads(subprocess.check_output([*_COMMAND, "search", str(table), *race]))
        serve = [*_COMMAND, "serve", "--port=0", "--no-browser"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server, chromium() as browser:
            try:
                assert server.stdout
                url, token = re.findall(r"(http://\S+)\?(\S+)", server.stdout.readline())[0]
                for visit in ("first", "second"):
                    browser.get(
                        f"{url}library?{token}&runs={','.join(run['id'] for run in runs)}&view=compare"
                    )
                    drawn = browser.execute_async_script(_DRAWN, len(runs))
                    print(f"{visit} visit, to the last of {len(runs)} plots: {drawn / 1000:.2f} s")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
