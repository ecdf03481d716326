"""`quoth serve`."""

import sys
import threading
import webbrowser
from argparse import Namespace

from agent import Agent
from driver.app.gate import Gate
from driver.app.server import listen, run
from driver.app.state import App
from driver.cli import DONE


def serve(arguments: Namespace) -> int:
    options = {"db": arguments.db, "model": arguments.model, "offline": arguments.offline}
    with Agent(**options) as agent, listen(arguments.port) as listener:
        app = App(agent, model=arguments.model, offline=arguments.offline)
        port = listener.getsockname()[1]
        gate = Gate(port, announce=lambda address: print(address, flush=True))
        if arguments.port not in (None, port):
            print(f"Port {arguments.port} is not free, so this is on {port}.", file=sys.stderr)
        print(
            "Quoth is running; Ctrl-C stops it. An address lets one browser in, and then a new one "
            "is shown here.",
            file=sys.stderr,
        )
        if not arguments.no_browser:  # on a thread, since some browsers are waited for
            threading.Thread(target=webbrowser.open, args=[gate.invite()], daemon=True).start()
        run(app, gate, listener)
    return DONE
