"""Models' names as gateways and local servers print them."""

import pytest

from monitor.catalog.models import ModelCatalog


def ids(names):
    catalog = ModelCatalog()
    return [catalog.resolve(name).id for name in names.split()]


@pytest.mark.parametrize(
    ("id", "names"),
    [
        (
            "claude-sonnet-4",
            "us-gov.anthropic.claude-sonnet-4-20250514-v1:0 vertex_ai/claude-sonnet-4@20250514 "
            "bedrock/converse/eu.anthropic.claude-sonnet-4-20250514-v1:0 anthropic:claude-sonnet-4 "
            "anthropic/bedrock/anthropic.claude-sonnet-4-20250514-v1:0:200k "
            "bedrock/us-east-1/anthropic.claude-sonnet-4-20250514-v1:0 "
            "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-20250514-v1:0",
        ),
        ("claude-opus-4.6", "global.anthropic.claude-opus-4-6-v1"),
        ("claude-2.1", "anthropic.claude-v2:1"),
        ("gemini-2.5-pro", "projects/p/locations/us/publishers/google/models/gemini-2.5-pro"),
        (
            "llama-3.1-8b-instruct",
            "us.meta.llama3-1-8b-instruct-v1:0 groq/llama-3.1-8b-instant @cf/meta/llama-3.1-8b-instruct "
            "vertex_ai/meta/llama-3.1-8b-instruct-maas hosted_vllm/meta-llama/Llama-3.1-8B-Instruct",
        ),
        ("llama-3.1-8b-instruct", "cerebras/llama3.1-8b watsonx/meta-llama/llama-3-1-8b-instruct"),
        ("llama-4-maverick-fp8", "Llama-4-Maverick-17B-128E-Instruct-FP8 llama-4-maverick-fp8"),
        ("qwen-3-8b", "hf.co/Qwen/Qwen3-8B groq/qwen/qwen3-8b"),
        ("llama-3-70b-instruct", "llama3-70b-8192"),
        ("mistral-7b-v0.2-instruct", "mistral.mistral-7b-instruct-v0:2 Mistral-7B-Instruct-v0.2"),
        ("deepseek-r1", "us.deepseek.r1-v1:0 deepseek.r1 deepseek/r1"),
        ("deepseek-v3.2", "deepseek.v3.2 bedrock/us-east-1/deepseek.v3.2 deepseek/v3.2 DeepSeek-V3.2"),
        ("deepseek-v3.1", "deepseek.v3-v1:0 us.deepseek.v3-v1:0"),
        ("minimax-m2", "minimax.m2 minimax.minimax-m2"),
        ("o3", "openai.o3 openai/o3"),
        ("gpt-oss-120b", "openai.gpt-oss-120b-1:0 openrouter/openai/gpt-oss-120b:nitro"),
        ("llama-3.1-8b-ollama", "llama3.1:8b ollama/llama3.1:8b ollama_chat/llama3.1:8b ollama:llama3.1:8b"),
    ],
)
def test_a_gateways_name_means_its_model(id, names):
    assert set(ids(names)) == {id}


@pytest.mark.parametrize(
    "names",
    [
        "Llama-3.1-8B Llama-3.1-8B-Instruct llama3.1:8b llama3.1:8b-instruct-q8_0 Llama-3.1-8B-Instruct-FP8",
        "Qwen3-8B Qwen3-8B-Base Qwen3-8B-FP8 Qwen3-8B-AWQ qwen3:8b qwen3:8b-q4_K_M",
        "Llama-4-Maverick-17B-128E Llama-4-Maverick-17B-128E-Instruct Llama-4-Maverick-17B-128E-Instruct-FP8",
        "Llama-3.3-70B-Instruct together_ai/meta-llama/Llama-3.3-70B-Instruct-Turbo",
        "Qwen2.5-72B Qwen2.5-72B-Instruct Qwen/Qwen2.5-72B-Instruct-Turbo",
        "Mistral-7B-v0.1 mistral:7b mistral:latest mistral.mistral-7b-instruct-v0:2",
        "Mixtral-8x7B-v0.1 mixtral-8x7b-32768 mixtral:8x7b",
    ],
)
def test_a_quantised_or_tuned_build_is_not_its_base_model(names):
    assert len(set(ids(names))) == len(names.split())


def test_the_recorded_gateway_names_are_two_models(shared):
    names = (shared / "faults/gateway-names.txt").read_text(encoding="utf-8")
    assert ids(names) == ["claude-sonnet-4.5"] * 7 + ["llama-3.3-70b"] * 2
