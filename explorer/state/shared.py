"""All of one window's state, in one place for its widgets to share."""

from explorer.state.appearance import Appearance
from explorer.state.colour_state import ColourState
from explorer.state.comparison_state import ComparisonState
from explorer.state.draft_state import DraftState
from explorer.state.music_pick import MusicPick
from explorer.state.search import Search
from explorer.state.selection import SelectionState
from explorer.state.session import Session
from explorer.state.song_focus import SongFocus
from explorer.state.song_map import SongMapState


class State:
    def __init__(self, session: Session, appearance: Appearance) -> None:
        self.session, self.appearance = session, appearance
        self.selection_state = SelectionState(session)
        self.music_pick = MusicPick(self.selection_state)
        self.song_map = SongMapState(session, self.selection_state)
        self.search = Search(session, self.selection_state, self.song_map)
        self.song_focus = SongFocus(self.song_map, self.selection_state, self.search)
        self.colour_state = ColourState(session, self.selection_state, self.song_map, appearance)
        self.comparison_state = ComparisonState(session, self.selection_state)
        self.draft_state = DraftState(session)
