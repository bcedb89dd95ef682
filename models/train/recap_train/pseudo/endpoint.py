"""A teacher behind an OpenAI-compatible endpoint, shown a few annotated spans for their style."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from ..errors import InputError
from ..files import digest
from .annotate import TASKS, Lesson

SYSTEM = (
    "You are given the captions of a video's clips, in order. Reply with the description alone, and invent nothing."
)
SHOTS = 3
WAITS = (1, 4, 15, 60)  # seconds before each further try
BUSY = {408, 429, 500, 502, 503, 504}


class Endpoint:
    batch = 4

    def __init__(self, url: str, model: str | None, key: str, examples: Sequence[Lesson]) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"--url {url} should start with http:// or https://")
        if not model:
            raise InputError("--url needs --model, the name of the model at that endpoint")
        self.url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.model, self.key = model, key.strip()
        self.shots = {level: [lesson for lesson in examples if lesson.level == level][:SHOTS] for level in TASKS}
        self.identity = digest(self.url, model, self.shots)

    def answer(self, questions: Sequence[Lesson]) -> list[str]:
        with ThreadPoolExecutor(self.batch) as pool:
            return list(pool.map(self._ask, questions))

    def _ask(self, question: Lesson) -> str:
        turns = [("system", SYSTEM)]
        for shot in self.shots[question.level]:
            turns += [("user", shot.prompt), ("assistant", shot.span.text)]
        messages = [{"role": role, "content": text} for role, text in [*turns, ("user", question.prompt)]]
        reply = self._post({"model": self.model, "messages": messages, "temperature": 0, "max_tokens": 1024})
        try:
            choice = json.loads(reply)["choices"][0]
            text = (choice["message"]["content"] or "").rpartition("</think>")[2].strip()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{self.url} did not reply with a chat completion: {self._quote(reply)}") from error
        # An answer that was cut off would teach the student to stop in mid-sentence.
        return "" if choice.get("finish_reason") == "length" else text

    def _post(self, body: object) -> bytes:
        request = Request(self.url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if self.key:
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        waits = list(WAITS)
        while True:
            try:
                with urlopen(request, timeout=600) as response:
                    return response.read()
            except HTTPError as error:
                if error.code not in BUSY or not waits:
                    raise InputError(f"{self.url} answered {error.code}: {self._quote(error.read())}") from error
            except (OSError, HTTPException) as error:
                raise InputError(f"cannot reach {self.url}: {error}") from error
            time.sleep(waits.pop(0))

    def _quote(self, reply: bytes) -> str:
        text = reply.decode(errors="replace")
        return (text.replace(self.key, "***") if self.key else text)[:300]
