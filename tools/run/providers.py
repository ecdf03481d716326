"""Which model answers and where it is, going by the settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pkb.errors import UsageError
from tools.web.urls import is_local, is_url

EXTRACTIVE = "extractive"  # as a model's name: use none
DEFAULT_MODEL = "claude-sonnet-5-6"
CHEAPEST_MODEL = "claude-haiku-5-5"
OPENROUTER_URL = "https://openrouter.ai/api"
OPENROUTER_MODEL = "anthropic/claude-sonnet-5.6"

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("Bedrock", ("AWS_", "ANTHROPIC_BEDROCK_", "CLAUDE_CODE_SKIP_BED")),
    "CLAUDE_CODE_USE_VERTEX": (
        "Vertex",
        ("CLOUD_ML_", "GOOGLE_", "VERTEX_", "ANTHROPIC_VERTEX_", "CLAUDE_CODE_SKIP_VERTEX"),
    ),
}


@dataclass(frozen=True)
class Provider:
    name: str
    model: str
    checker: str  # the model of the support check
    credential: str  # the setting to mend if the provider refuses us
    env: dict[str, str] = field(repr=False)  # for the SDK's process; it holds the key

    @property
    def url(self) -> str:
        return self.env.get("ANTHROPIC_BASE_URL", "")

    @property
    def is_local(self) -> bool:
        """Whether the model runs on the user's own hardware. A gateway to Claude does not."""
        is_gateway = _is_claude(self.model) and "none" not in self.env.values()
        return is_local(self.url) and not is_gateway

    @property
    def is_small(self) -> bool:
        """Whether to expect a context of a few thousand tokens."""
        return self.is_local and not _is_claude(self.model)


def find_provider(settings: Mapping[str, str], model: str | None = None) -> Provider | None:
    """The configured provider, or None if the keyless researcher is to answer."""
    model = model or settings.get("QUOTH_MODEL")
    if model == EXTRACTIVE:
        return None
    for switch, (name, prefixes) in _CLOUDS.items():
        if settings.get(switch, "").lower() in ("1", "true", "yes", "on"):
            env = {key: value for key, value in settings.items() if key.startswith(prefixes)}
            model = model or "sonnet"  # each cloud has its own ids, and the SDK knows them
            return Provider(name, model, model, f"your {name} credentials", env | {switch: "1"})

    url = settings.get("ANTHROPIC_BASE_URL")
    if url and not is_url(url):
        raise UsageError("ANTHROPIC_BASE_URL must be an address that starts with http(s)://.")
    url = url and url.rstrip("/").removesuffix("/v1/messages").removesuffix(
        "/v1"
    )  # the CLI adds it
    names = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    keys = {name: settings[name] for name in names if name in settings}
    name, credential = "Anthropic", " or ".join(keys)
    if not keys and "OPENROUTER_API_KEY" in settings:
        name, credential = "OpenRouter", "OPENROUTER_API_KEY"
        keys, url = {"ANTHROPIC_AUTH_TOKEN": settings[credential]}, url or OPENROUTER_URL
        model = model or settings.get("MODEL_NAME", OPENROUTER_MODEL)
    elif url:
        name, credential = "the server at ANTHROPIC_BASE_URL", credential or names[0]
        keys = keys or {"ANTHROPIC_AUTH_TOKEN": "none"}  # a local server needs no key; the SDK does
    elif not keys:
        if model:
            raise UsageError(
                f"The model {model} is named, but not where it is. Set ANTHROPIC_API_KEY, "
                "OPENROUTER_API_KEY or ANTHROPIC_BASE_URL."
            )
        return None

    model = model or DEFAULT_MODEL
    env = keys | ({"ANTHROPIC_BASE_URL": url} if url else {})
    if headers := settings.get("ANTHROPIC_CUSTOM_HEADERS"):
        env["ANTHROPIC_CUSTOM_HEADERS"] = headers
    is_claude = _is_claude(model)
    if not is_claude:
        # A system message in mid-conversation breaks the chat templates of some other models.
        env["CLAUDE_CODE_MODEL_CAPABILITIES"] = "-mid_conv_system"
    checker = CHEAPEST_MODEL if is_claude and name != "OpenRouter" else model
    return Provider(name, model, checker, credential, env)


def how_to_turn_on(settings: Mapping[str, str]) -> str:
    """What would have a model answer in place of the keyless researcher."""
    try:
        provider = find_provider({k: v for k, v in settings.items() if k != "QUOTH_MODEL"})
    except UsageError as error:
        return str(error)
    if provider is None:
        return "Set ANTHROPIC_API_KEY to have Claude research and write the answer."
    if settings.get("QUOTH_MODEL") == EXTRACTIVE:
        return "QUOTH_MODEL is extractive; change it to use your model."
    return "Leave out `--model extractive` to use your model."


def _is_claude(model: str) -> bool:
    return model.startswith("claude-") or model in ("opus", "sonnet", "haiku")
