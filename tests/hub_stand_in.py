"""A loopback stand-in for the Hub, serving simulated judges in RewardBench's file shape."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from truescore.core.rewardbench import SUBSET_SIZES

COMMIT = "c0ffee" * 6 + "abcd"
PAGE = 5


def simulated_judges():
    """Ten files. The last is 96% ties, and the top two agree on all of mt-bench-easy."""
    rng = np.random.default_rng(0)
    subsets = np.repeat(list(SUBSET_SIZES), list(SUBSET_SIZES.values()))
    ids = list(range(len(subsets)))
    ids[11] = ids[10]
    code, difficulty = np.char.startswith(subsets, "hep-"), rng.normal(size=len(subsets))
    skills = [1.9 - 0.5 * code, 1.3 + 1.6 * code, 1.45, 1.42, 1.4, 1.2, 1.17, 0.95, 0.7, 1]
    files = {}
    for judge, skill in enumerate(skills):
        results = (skill + difficulty + rng.normal(size=len(subsets)) > 0).astype(float)
        if judge < 2:
            results[subsets == "mt-bench-easy"] = 1
        results[rng.random(len(results)) < (0.96 if judge == 9 else 0.01 * (judge > 5))] = 0.5
        content = {
            "id": ids,
            "subset": subsets.tolist(),
            "results": [int(r) if r != 0.5 else r for r in results.tolist()],
            "text_chosen": [[{"role": "user", "content": "A simulated prompt."}]] * len(ids),
            "model": f"sim-{judge}",
            "model_type": "Generative RM",
        }
        files[f"eval-set-scores/simulated/sim-{judge}.json"] = json.dumps(content).encode()
    files["eval-set-scores/simulated/sim-0_ref_free.json"] = b"must not be fetched"
    files["eval-set/simulated/sim-0.json"] = b"must not be fetched"
    return files


class Hub(ThreadingHTTPServer):
    """`fault` is None, a status code, "cut" or "garbled"; it strikes paths that hold `at`."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.fault, self.at = files, [], None, ""
        self.address = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        hub.requests.append(url.path)
        fault = hub.fault if hub.at in url.path else None
        headers = {}
        if "/revision/" in url.path:
            body = json.dumps({"sha": COMMIT}).encode()
        elif f"/tree/{COMMIT}" in url.path:
            start = int(parse_qs(url.query).get("cursor", ["0"])[0])
            body = json.dumps([_entry(*file) for file in hub.files.items()][start:][:PAGE]).encode()
            if start + PAGE < len(hub.files):
                headers["Link"] = f'<{hub.address}{url.path}?cursor={start + PAGE}>; rel="next"'
        else:
            body = hub.files.get(unquote(url.path).partition(f"/resolve/{COMMIT}/")[2])
        self.send_response(fault if isinstance(fault, int) else 404 if body is None else 200)
        body = body or b""
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write({"cut": body[: len(body) // 2], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


def _entry(path, content):
    oid = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    return {"type": "file", "path": path, "size": len(content), "oid": oid}
