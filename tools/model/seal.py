"""Options that make the SDK's CLI lean, and blind to everything on the user's machine."""

import os
from pathlib import Path

import platformdirs
from claude_agent_sdk import ClaudeAgentOptions

from tools.run.providers import Provider
from tools.web.urls import is_local

RETRIES = 3
SILENCE_SECONDS = 90  # before the first byte of a reply, and between bytes

_SWITCHES = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",  # 200 tokens a call on the folder and the OS
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",  # or another model answers under this one's name
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",  # the same, after other errors
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "16000",  # some providers hold credit against all of it
    "CLAUDE_CODE_DEBUG_LOG_LEVEL": "error",
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "CLAUDE_CODE_SILENT_TURN_REMINDER": "0",
    "ENABLE_TOOL_SEARCH": "false",
    "DISABLE_AUTO_COMPACT": "1",  # a summary would lose the numbered sentences
    "MAX_MCP_OUTPUT_TOKENS": "100000",  # the tools bound their own results
    "MCP_TOOL_TIMEOUT": str(24 * 3600 * 1000),  # a tool may be waiting for the user
}
# Whatever the user has set up for Claude Code is not meant for Quoth.
_FOREIGN = ("ANTHROPIC_", "CLAUDE_", "OTEL_", "MCP_", "MAX_THINKING_TOKENS", "OPENROUTER_")


def sealed_options(provider: Provider, seconds: float) -> ClaudeAgentOptions:
    """`seconds` is the run's time limit: a local model may be silent for all of it."""
    silence = str(round((seconds if provider.is_local else SILENCE_SECONDS) * 1000))
    env = {name: "" for name in os.environ if name.startswith(_FOREIGN)}
    env |= _SWITCHES | provider.env
    env |= {
        # A folder of our own, so that a claude.ai log-in is never found and sent.
        "CLAUDE_CONFIG_DIR": str(platformdirs.user_cache_path("quoth") / "claude"),
        "CLAUDE_CODE_MAX_RETRIES": str(RETRIES),
        "API_TIMEOUT_MS": silence,
        "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": silence,
    }
    if provider.is_local:
        env |= dict.fromkeys(
            ("CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS", "CLAUDE_STREAM_IDLE_TIMEOUT_MS"), silence
        )
    if is_local(provider.url):
        env |= {name: "" for name in os.environ if name.upper().endswith("_PROXY")}
    return ClaudeAgentOptions(
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        skills=[],
        verbatim_prompts=True,  # or "@/path" in a question sends that file
        permission_mode="dontAsk",
        # Only its log has the provider's own reason for some errors.
        extra_args={"no-session-persistence": None, "debug-to-stderr": None},
        cwd=Path(Path.home().anchor),  # nowhere that holds a project
        env=env,
        include_partial_messages=True,
        max_buffer_size=64_000_000,
    )
