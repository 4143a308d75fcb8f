"""All of one window's state, in one place for its widgets to share."""

from explorer.state.appearance import Appearance
from explorer.state.colour_state import Paint
from explorer.state.comparing import Comparing
from explorer.state.drafting import Drafting
from explorer.state.search import Search
from explorer.state.selection import Choice
from explorer.state.session import Browser


class State:
    def __init__(self, browser: Browser, appearance: Appearance) -> None:
        self.browser, self.appearance = browser, appearance
        self.choice = Choice(browser)
        self.search = Search(browser, self.choice)
        self.paint = Paint(browser, self.choice, appearance)
        self.comparing = Comparing(browser, self.choice)
        self.drafting = Drafting(browser)
