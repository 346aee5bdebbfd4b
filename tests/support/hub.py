"""A stand-in for the Hugging Face Hub on loopback: enough for the real client to push and to load."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_stand_in"
REPO = r"(?P<repo>[^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})

    def sha(self, revision):
        return revision if revision in self.commits else self.branches[revision]

    def files(self, revision="main"):
        return self.commits[self.sha(revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.refuses_commits = {}, {}, False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command == "POST" and "yaml" not in self.path and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid token"}, 401)
        for pattern, handle in {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda: self.reply({}),
            r"/blobs/(?P<oid>\w+)": self.put_blob,
            f"/api/models/{REPO}/preupload/.+": self.preupload,
            f"/api/models/{REPO}/commit/(?P<revision>.+)": self.commit,
            f"/api/models/{REPO}/branch/(?P<branch>.+)": self.branch,
            f"/api/models/{REPO}/tree/(?P<revision>[^/]+)(?P<folder>/.+)?": self.tree,
            f"/api/models/{REPO}(/revision/(?P<revision>.+))?": self.info,
            rf"/{REPO}\.git/info/lfs/objects/batch": self.lfs_batch,
            f"/{REPO}/resolve/(?P<revision>[^/]+)/(?P<name>.+)": self.resolve,
        }.items():
            if match := re.fullmatch(pattern, unquote(urlsplit(self.path).path)):
                values = {name: value for name, value in match.groupdict().items() if value}
                if "repo" in values:
                    self.repo_id = values.pop("repo")
                    self.repo = self.server.repos.get(self.repo_id)
                    if self.repo is None:
                        return self.reply({}, 404, X_Error_Code="RepoNotFound")
                return handle(**values)
        self.reply({}, 404)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self):
        request = json.loads(self.body)
        repo_id = f"{request.get('organization') or 'me'}/{request['name']}"
        private = bool(request.get("private")) or request.get("visibility") == "private"
        self.server.repos.setdefault(repo_id, Repo(private))
        self.reply({"url": f"{self.server.url}/{repo_id}"})

    def branch(self, branch):
        self.repo.branches.setdefault(branch, self.repo.sha("main"))
        self.reply({})

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".safetensors") else "regular" for path in paths}
        self.reply({"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]})

    def lfs_batch(self):
        objects = [
            {**item, "actions": {"upload": {"href": f"{self.server.url}/blobs/{item['oid']}"}}}
            for item in json.loads(self.body)["objects"]
        ]
        self.reply({"objects": objects})

    def put_blob(self, oid):
        self.server.blobs[oid] = self.body
        self.reply({})

    def commit(self, revision):
        if self.server.refuses_commits:
            return self.reply({"error": "Storage is full"}, 403)
        files = dict(self.repo.files(revision))
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
        sha = hashlib.sha1(self.body + self.repo.sha(revision).encode()).hexdigest()
        self.repo.commits[sha], self.repo.branches[revision] = files, sha
        self.reply({"commitUrl": f"{self.server.url}/{self.repo_id}/commit/{sha}", "commitOid": sha})

    def info(self, revision="main"):
        siblings = [{"rfilename": name} for name in self.repo.files(revision)]
        self.reply(
            {"id": self.repo_id, "sha": self.repo.sha(revision), "private": self.repo.private, "siblings": siblings}
        )

    def tree(self, revision, folder=None):
        if folder:
            return self.reply({}, 404, X_Error_Code="EntryNotFound")
        files = self.repo.files(revision).items()
        self.reply([{"type": "file", "path": k, "size": len(v), "oid": hashlib.sha1(v).hexdigest()} for k, v in files])

    def resolve(self, revision, name):
        content, sha = self.repo.files(revision).get(name), self.repo.sha(revision)
        if content is None:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        self.reply(content, ETag=f'"{hashlib.sha1(content).hexdigest()}"', X_Repo_Commit=sha)
