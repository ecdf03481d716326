"""What the app keeps for as long as it runs."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from agent import Agent
from driver.app.activities import Activities
from pkb import QuothError
from pkb.browsing.listing import is_empty
from pkb.document import digest
from pkb.settings import read_settings
from tools.run.providers import Provider, find_provider


@dataclass(frozen=True)
class Model:
    """Which model would answer now. With neither field set, Quoth works with none."""

    provider: Provider | None = None
    problem: str = ""  # with the settings


class App:
    def __init__(self, agent: Agent, *, model: str | None, offline: bool) -> None:
        """Raises QuothError if the knowledge base cannot be opened."""
        self.agent = agent
        self.path = agent.pkb.path
        self.key = digest(str(self.path))[:8]  # keeps apart the drafts that a browser holds
        self.model_name = model
        self.offline = offline
        self.activities = Activities()
        self.notices: dict[str, str] = {}  # by the path of the page that is to show one, once

    @property
    def model(self) -> Model:
        try:
            return Model(find_provider(read_settings(), self.model_name))
        except QuothError as error:
            return Model(problem=str(error))

    def index_in_background(self) -> None:
        """Index by meaning whatever is new. That loads the model, so the first search is quick."""

        def index() -> None:
            with suppress(QuothError):  # the next page says what is wrong with the file
                if not is_empty(self.agent.pkb.db, ()):
                    self.agent.pkb.embed_in_background()

        threading.Thread(target=index).start()  # no daemon: leaving ONNX Runtime half loaded aborts
