"""Asks a real model through the gateway, and prints each answer with the usage that came with it."""

import json

import openai
from shared import GATEWAY, key

client = openai.OpenAI(base_url=f"{GATEWAY}/v1", api_key=key("acme"))


def question(country):
    return {"model": "smol", "temperature": 0, "max_tokens": 24, "messages": [{"role": "user", "content": f"What is the capital of {country}?"}]}


def plain(country):
    answer = client.chat.completions.create(**question(country))
    return {"text": answer.choices[0].message.content, "usage": answer.usage.to_dict()}


def streamed(country):
    *chunks, last = client.chat.completions.create(**question(country), stream=True, stream_options={"include_usage": True})
    return {"text": "".join(chunk.choices[0].delta.content or "" for chunk in chunks), "usage": last.usage.to_dict()}


print(json.dumps([plain("France"), streamed("Japan"), plain("Italy")]))
