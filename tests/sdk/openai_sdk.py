"""The official OpenAI SDK, with only its base URL and key changed."""

import json
import time
import unittest

import openai
from shared import ANSWER, CITY, GATEWAY, HELLO, PIXEL, key, refusal

IMAGE = f"data:image/png;base64,{PIXEL}"


def connect(tenant):
    return openai.OpenAI(base_url=f"{GATEWAY}/v1", api_key=key(tenant))


client = connect("acme")


class Chat(unittest.TestCase):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]

    def test_plain(self):
        answer = client.chat.completions.create(model="small", messages=HELLO)
        self.assertEqual(answer.choices[0].message.content, ANSWER)
        self.assertEqual(answer.usage.completion_tokens, 12)
        self.assertTrue(answer._request_id)

    def test_a_stream_has_usage_only_when_asked(self):
        chunks = list(client.chat.completions.create(model="small", messages=HELLO, stream=True))
        self.assertEqual("".join(chunk.choices[0].delta.content or "" for chunk in chunks), ANSWER)
        self.assertEqual([chunk.usage for chunk in chunks if chunk.usage], [])
        *_, last = client.chat.completions.create(model="small", messages=HELLO, stream=True, stream_options={"include_usage": True})
        self.assertEqual((last.choices, last.usage.completion_tokens), ([], 12))

    def test_a_streamed_tool_call_and_its_result(self):
        with client.chat.completions.stream(model="small", messages=HELLO, tools=self.tools) as stream:
            message = stream.get_final_completion().choices[0].message
        call = message.tool_calls[0]
        self.assertEqual((call.function.name, json.loads(call.function.arguments)), ("weather", {"city": "simulated"}))
        result = {"role": "tool", "tool_call_id": call.id, "content": "Sunny"}
        answer = client.chat.completions.create(model="small", messages=[*HELLO, message, result], tools=self.tools)
        self.assertEqual(answer.choices[0].message.content, ANSWER)

    def test_an_image(self):
        content = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": IMAGE}}]
        answer = client.chat.completions.create(model="small", messages=[{"role": "user", "content": content}])
        self.assertEqual(answer.choices[0].message.content, ANSWER)


class Responses(unittest.TestCase):
    tools = [{"type": "function", "name": "weather", "parameters": CITY, "strict": False}]

    def test_plain(self):
        answer = client.responses.create(model="small", input="Hello", instructions="Be brief.")
        self.assertEqual((answer.output_text, answer.usage.output_tokens), (ANSWER, 12))

    def test_streamed(self):
        with client.responses.stream(model="small", input="Hello") as stream:
            text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
            self.assertEqual((text, stream.get_final_response().usage.output_tokens), (ANSWER, 12))

    def test_a_streamed_tool_call_and_its_result(self):
        with client.responses.stream(model="small", input=HELLO, tools=self.tools) as stream:
            [call] = stream.get_final_response().output
        self.assertEqual((call.name, json.loads(call.arguments)), ("weather", {"city": "simulated"}))
        result = {"type": "function_call_output", "call_id": call.call_id, "output": "Sunny"}
        self.assertEqual(client.responses.create(model="small", input=[*HELLO, call, result], tools=self.tools).output_text, ANSWER)

    def test_an_image(self):
        content = [{"type": "input_text", "text": "What is this?"}, {"type": "input_image", "image_url": IMAGE, "detail": "auto"}]
        self.assertEqual(client.responses.create(model="small", input=[{"role": "user", "content": content}]).output_text, ANSWER)


class Catalogue(unittest.TestCase):
    def test_models(self):
        self.assertEqual(sorted(model.id for model in client.models.list()), ["embed", "small", "sonnet"])
        self.assertEqual(client.models.retrieve("small").id, "small")
        refusal(self, openai.NotFoundError, lambda: client.chat.completions.create(model="absent", messages=HELLO))

    def test_embeddings_in_both_encodings(self):
        packed = client.embeddings.create(model="embed", input=["one", "two"])
        plain = client.embeddings.create(model="embed", input="two", encoding_format="float")
        self.assertEqual([len(item.embedding) for item in packed.data], [8, 8])
        for left, right in zip(packed.data[1].embedding, plain.data[0].embedding, strict=True):
            self.assertAlmostEqual(left, right, places=6)


class Files(unittest.TestCase):
    def test_upload_list_read_and_delete(self):
        contents = {f"Übersicht {number}.bin": bytes(range(256)) * number for number in (1, 2, 3)}
        files = [client.files.create(file=item, purpose="user_data") for item in contents.items()]
        # A page of two makes the SDK follow the cursor.
        self.assertCountEqual([file.filename for file in client.files.list(purpose="user_data", limit=2)], contents)
        for file in files:
            self.assertEqual(client.files.retrieve(file.id).bytes, len(contents[file.filename]))
            self.assertEqual(client.files.content(file.id).read(), contents[file.filename])
            refusal(self, openai.NotFoundError, lambda: connect("other").files.retrieve(file.id))
            self.assertTrue(client.files.delete(file.id).deleted)
            refusal(self, openai.NotFoundError, lambda: client.files.retrieve(file.id))


class Batches(unittest.TestCase):
    def submit(self, client, count):
        line = {"method": "POST", "url": "/v1/chat/completions", "body": {"model": "small", "messages": HELLO}}
        lines = "".join(json.dumps({"custom_id": f"line-{number}", **line}) + "\n" for number in range(count))
        file = client.files.create(file=("batch.jsonl", lines.encode()), purpose="batch")
        return client.batches.create(input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h")

    def ended(self, client, batch):
        deadline = time.monotonic() + 60
        while batch.status not in ("completed", "failed", "expired", "cancelled"):
            self.assertLess(time.monotonic(), deadline, batch)
            time.sleep(0.1)
            batch = client.batches.retrieve(batch.id)
        return batch

    def test_a_batch_runs_to_its_output_file(self):
        batch = self.ended(client, self.submit(client, 3))
        self.assertEqual((batch.status, batch.request_counts.completed), ("completed", 3))
        lines = [json.loads(line) for line in client.files.content(batch.output_file_id).text.splitlines()]
        answers = {line["custom_id"]: line["response"]["body"]["choices"][0]["message"]["content"] for line in lines}
        self.assertEqual(answers, {f"line-{number}": ANSWER for number in range(3)})
        self.assertIn(batch.id, [listed.id for listed in client.batches.list()])

    def test_a_batch_can_be_cancelled(self):
        # At one call a minute, it cannot end first.
        slow = connect("limited")
        batch = slow.batches.cancel(self.submit(slow, 50).id)
        self.assertEqual(self.ended(slow, batch).status, "cancelled")


class Retries(unittest.TestCase):
    def chat(self, client):
        return client.chat.completions.create(model="small", messages=HELLO, max_tokens=20)

    def test_a_spent_budget_is_not_retried(self):
        error, delays = refusal(self, openai.RateLimitError, lambda: self.chat(connect("spent")))
        self.assertEqual((error.type, delays), ("insufficient_quota", []))

    def test_a_rate_limit_is_retried_when_the_gateway_says(self):
        limited = connect("limited")
        self.chat(limited)
        error, delays = refusal(self, openai.RateLimitError, lambda: self.chat(limited))
        self.assertEqual((error.code, len(delays)), ("rate_limit_exceeded", 2))
        # The SDK's own first delays are at most a second.
        self.assertTrue(all(1 < delay <= 61 for delay in delays), delays)

    def test_a_wrong_key_is_not_retried(self):
        _, delays = refusal(self, openai.AuthenticationError, lambda: self.chat(client.with_options(api_key="wrong")))
        self.assertEqual(delays, [])
