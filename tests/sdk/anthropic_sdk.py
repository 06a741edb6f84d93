"""The official Anthropic SDK, with only its base URL and key changed."""

import unittest

import anthropic
from shared import ANSWER, CITY, GATEWAY, HELLO, PIXEL, key, refusal

ASK = {"model": "sonnet", "max_tokens": 50}


def connect(tenant):
    return anthropic.Anthropic(base_url=GATEWAY, api_key=key(tenant))


client = connect("acme")


class Messages(unittest.TestCase):
    tools = [{"name": "weather", "description": "Today's weather", "input_schema": CITY}]

    def test_plain(self):
        system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
        answer = client.messages.create(**ASK, system=system, messages=HELLO)
        self.assertEqual((answer.content[0].text, answer.usage.output_tokens), (ANSWER, 12))
        self.assertTrue(answer._request_id)

    def test_streamed(self):
        with client.messages.stream(**ASK, messages=HELLO) as stream:
            self.assertEqual("".join(stream.text_stream), ANSWER)
            self.assertEqual(stream.get_final_message().usage.output_tokens, 12)

    def test_a_streamed_tool_call_and_its_result(self):
        with client.messages.stream(**ASK, messages=HELLO, tools=self.tools) as stream:
            [call] = stream.get_final_message().content
        self.assertEqual((call.name, call.input), ("weather", {"city": "simulated"}))
        result = {"type": "tool_result", "tool_use_id": call.id, "content": "Sunny"}
        turns = [*HELLO, {"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        self.assertEqual(client.messages.create(**ASK, messages=turns, tools=self.tools).content[0].text, ANSWER)

    def test_an_image(self):
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
        answer = client.messages.create(**ASK, messages=[{"role": "user", "content": [image, {"type": "text", "text": "What is this?"}]}])
        self.assertEqual(answer.content[0].text, ANSWER)

    def test_models(self):
        self.assertIn("sonnet", [model.id for model in client.models.list()])


class Retries(unittest.TestCase):
    def test_a_spent_budget_is_not_retried(self):
        error, delays = refusal(self, anthropic.APIStatusError, lambda: connect("spent").messages.create(**ASK, messages=HELLO))
        self.assertEqual((error.body["type"], delays), ("error", []))
        self.assertIn("monthly budget", error.body["error"]["message"])

    def test_a_rate_limit_is_retried_when_the_gateway_says(self):
        limited = connect("limited")
        limited.messages.create(**ASK, messages=HELLO)
        error, delays = refusal(self, anthropic.RateLimitError, lambda: limited.messages.create(**ASK, messages=HELLO))
        self.assertEqual((error.body["error"]["type"], len(delays)), ("rate_limit_error", 2))
        # The SDK's own first delays are at most a second.
        self.assertTrue(all(1 < delay <= 61 for delay in delays), delays)

    def test_a_wrong_key_is_not_retried(self):
        stranger = client.with_options(api_key="wrong")
        error, delays = refusal(self, anthropic.AuthenticationError, lambda: stranger.messages.create(**ASK, messages=HELLO))
        self.assertEqual((error.body["error"]["type"], delays), ("authentication_error", []))
