"""Spotify's accounts service and Web API, simulated from its OpenAPI description of May 2026."""

import base64
import hashlib
import json
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.engine.sources.layouts import spotify_id
from tests.engine.sources.loopback import Server

CLIENT_ID = "0123456789abcdef0123456789abcdef"
USER = {"id": "ada", "display_name": "Ada <b>L</b>", "type": "user"}
# Each operation that is served, with the scope that it needs and the most that a page may hold.
OPERATIONS = {
    ("GET", "/me"): (None, None),
    ("GET", "/me/playlists"): ("playlist-read-private", 50),
    ("POST", "/me/playlists"): ("playlist-modify-private", None),
    ("GET", "/me/tracks"): ("user-library-read", 50),
    ("GET", "/playlists/{playlist_id}"): (None, None),
    ("GET", "/playlists/{playlist_id}/items"): ("playlist-read-private", 50),
    ("POST", "/playlists/{playlist_id}/items"): ("playlist-modify-private", None),
    ("GET", "/search"): (None, 10),
}


@dataclass
class Fault:
    """Strikes requests whose "METHOD /path" matches, once `after` of them have passed."""

    pattern: str
    status: int | None
    """None closes the connection without an answer."""
    after: int = 0
    times: int = 1
    applied: bool = False
    """The request takes effect all the same."""
    reason: str | None = None
    headers: dict = field(default_factory=dict)


def quota(pattern, after=0):
    headers = {"Retry-After": 23 * 3600}
    return Fault(pattern, 429, after, reason="QUOTA_EXCEEDED", headers=headers)


class RefusalError(Exception):
    pass


class SimulatedSpotify(Server):
    def __init__(self):
        super().__init__()
        self.tracks, self.playlists, self.followed, self.liked = {}, {}, [], []
        self.faults, self.log = [], []
        self.access_tokens, self.refresh_tokens, self.issued = set(), set(), []
        self.lifetime, self.consents, self.sign_ins = 3600, True, []

    def track(self, artist, title, isrc=None):
        id = spotify_id("t", len(self.tracks))
        self.tracks[f"spotify:track:{id}"] = found = {
            "type": "track", "id": id, "uri": f"spotify:track:{id}", "name": title,
            "artists": [{"name": name} for name in artist.split("; ")], "duration_ms": 200_000,
            "album": {"name": "Collected", "release_date": "1999-03"}, "is_local": False,
            "external_ids": {"isrc": isrc} if isrc else {},
        }  # fmt: skip
        return found

    def songs(self, word, count):
        return [self.track(f"{word} Band {n % 5}", f"{word} Song {n}") for n in range(count)]

    def playlist(self, name, items, owner="ada", public=True):
        id = spotify_id("p", len(self.playlists))
        self.playlists[id] = {"name": name, "owner": owner, "items": items, "public": public}
        if owner == "ada":
            self.followed.append(id)
        return id

    def calls(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self.log)

    def answer(self, request):
        url = urlsplit(request.path)
        path, query = url.path.removeprefix("/v1").rstrip("/"), dict(parse_qsl(url.query))
        body = request.rfile.read(int(request.headers.get("Content-Length", 0))).decode()
        self.log.append(line := f"{request.command} {path}")
        if path == "/authorize":
            return request.reply(302, headers={"Location": self._authorise(query)})
        fault, headers = self._fault(line), {"Content-Type": "application/json"}
        try:
            if fault is None or fault.applied:
                if path == "/api/token":
                    status, document = self._token(dict(parse_qsl(body)))
                else:
                    status, document = self._api(request, path, query, body)
        except RefusalError as error:
            status, message = error.args
            document = {"error": {"status": status, "message": message}}
        if fault:
            status, headers = fault.status, headers | fault.headers
            document = {"error": {"status": status, "message": "Simulated", "reason": fault.reason}}
        return status and request.reply(status, json.dumps(document).encode(), headers)

    def _fault(self, line):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, line):
                fault.after -= 1
                if fault.after < 0:
                    fault.times -= 1
                    return fault
        return None

    def _authorise(self, query):
        assert (query["client_id"], query["code_challenge_method"]) == (CLIENT_ID, "S256")
        assert query["redirect_uri"].startswith("http://127.0.0.1:")
        self.sign_ins.append(query | {"code": secrets.token_hex()})
        answer = (
            {"code": self.sign_ins[-1]["code"]} if self.consents else {"error": "access_denied"}
        )
        return f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"

    def _token(self, form):
        asked = self.sign_ins[-1]
        if form["grant_type"] == "refresh_token":
            valid = form["refresh_token"] in self.refresh_tokens
            self.refresh_tokens.discard(form["refresh_token"])
        else:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            valid = (form["code"], challenge) == (asked["code"], asked["code_challenge"])
        if not valid:
            return 400, {"error": "invalid_grant", "error_description": "Invalid refresh token"}
        access, refresh = secrets.token_hex(), secrets.token_hex()
        self.access_tokens.add(access)
        self.refresh_tokens.add(refresh)
        self.issued += [access, refresh]
        return 200, {
            "access_token": access, "refresh_token": refresh, "token_type": "Bearer",
            "expires_in": self.lifetime, "scope": asked["scope"],
        }  # fmt: skip

    def _api(self, request, path, query, body):
        if request.headers["Authorization"].removeprefix("Bearer ") not in self.access_tokens:
            raise RefusalError(401, "The access token expired")
        id = "".join(re.findall(r"^/playlists/(\w+)", path))
        operation = request.command, path.replace(id, "{playlist_id}") if id else path
        scope, most = OPERATIONS[operation]
        if scope and scope not in self.sign_ins[-1]["scope"].split():
            raise RefusalError(403, "Insufficient client scope")
        if id and id not in self.playlists:
            raise RefusalError(404, "Resource not found")

        def page(items):
            limit, offset = int(query.get("limit", 5)), int(query.get("offset", 0))
            if limit > most or (path == "/search" and offset > 1000):
                raise RefusalError(400, "Invalid limit")
            following = f"{self.url}/v1{path}?{urlencode(query | {'offset': offset + limit})}"
            return {
                "href": self.url + request.path, "items": items[offset : offset + limit],
                "limit": limit, "offset": offset, "total": len(items), "previous": None,
                "next": following if offset + limit < len(items) else None,
            }  # fmt: skip

        match operation:
            case "GET", "/me":
                return 200, USER
            case "GET", "/me/playlists":
                return 200, page([id and self._heading(id) for id in self.followed])
            case "GET", "/me/tracks":
                return 200, page([{"track": track} for track in self.liked])
            case "GET", "/search":
                return 200, {f"{query['type']}s": page(self._search(query["q"], query["type"]))}
            case "GET", "/playlists/{playlist_id}":
                return 200, self._heading(id)
            case "GET", _:
                if self.playlists[id]["owner"] == "spotify":
                    raise RefusalError(403, "Forbidden")
                return 200, page([{"item": item} for item in self.playlists[id]["items"]])
            case "POST", "/me/playlists":
                wanted = json.loads(body)
                id = self.playlist(wanted["name"], [], public=wanted.get("public", True))
                return 201, self._heading(id)
        uris = json.loads(body)["uris"]
        if len(uris) > 100:
            raise RefusalError(400, "Too many ids requested")
        self.playlists[id]["items"] += [self.tracks[uri] for uri in uris]
        return 201, {"snapshot_id": self._heading(id)["snapshot_id"]}

    def _heading(self, id):
        held = self.playlists[id]
        return {
            "type": "playlist", "id": id, "name": held["name"], "owner": {"id": held["owner"]},
            "snapshot_id": hashlib.sha1(json.dumps(held).encode()).hexdigest(),
            "items": {"total": len(held["items"])},
        }  # fmt: skip

    def _search(self, text, kind):
        if kind == "playlist":
            found = (id for id, held in self.playlists.items() if text in held["name"].lower())
            # Spotify's own playlists come as nulls.
            return [
                None if self.playlists[id]["owner"] == "spotify" else self._heading(id)
                for id in found
            ]
        if text.startswith("isrc:"):
            return [t for t in self.tracks.values() if t["external_ids"].get("isrc") == text[5:]]
        words = set(text.lower().split())
        shared = [(words & set(t["name"].lower().split()), t) for t in self.tracks.values()]
        return [track for both, track in sorted(shared, key=lambda pair: -len(pair[0])) if both]
