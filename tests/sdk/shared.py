"""What the SDK tests share. tests/api/sdks.rs starts the gateway, and passes its address and keys in the environment."""

import os
from unittest import mock

GATEWAY = os.environ["GATEWAY"]
ANSWER = "This answer comes from Bulkhead's simulated provider; no real model wrote it."
HELLO = [{"role": "user", "content": "Hello"}]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def key(tenant):
    return os.environ[f"KEY_{tenant.upper()}"]


def refusal(test, kind, call):
    """The error that `call` must raise, and how long the SDK meant to sleep before each of its retries."""
    with mock.patch("time.sleep") as sleep, test.assertRaises(kind) as caught:
        call()
    delays = [made.args[0] for made in sleep.call_args_list]
    test.assertEqual(caught.exception.response.request.headers["x-stainless-retry-count"], str(len(delays)))
    test.assertTrue(caught.exception.request_id)
    return caught.exception, delays
