"""Ask twice, and see what the knowledge base saves."""

from agent import agent

question = "How do tool-heavy agents differ from chatbots?"
for attempt in ("first", "second"):
    result = agent.run(question, replay=False)
    usage = result.usage
    cost = "unknown" if usage.total_cost_usd is None else f"${usage.total_cost_usd:.4f}"
    print(f"{attempt}: {result.status}, cost {cost}, {usage.web_fetches} fetches")
