"""The parts that a model plays in deep research and in tasks."""

from tools.model.role import Role
from tools.research import pkb_fetch, pkb_list, pkb_search, web_fetch, web_search
from tools.workspace import read_file, run_command, write_file
from tools.writing import report_from_prose, save_note, write_plan, write_report

RESEARCH_TOOLS = (pkb_search, pkb_list, pkb_fetch, web_search, web_fetch, save_note, write_report)

DEEP_PLANNER = Role(("plan_deep",), (write_plan,), write_plan)
DEEP_RESEARCHER = Role(("research", "report"), RESEARCH_TOOLS, write_report, report_from_prose)
DEEP_WRITER = Role(("write_deep", "report"), (write_report,), write_report, report_from_prose)

TASK_PLANNER = Role(("plan_task",), (write_plan,), write_plan)
TASK_SUMMARISER = Role(("summarise_task",))
TASK_ROLES = {
    "researcher": Role(("research", "report", "step"), RESEARCH_TOOLS),
    "writer": Role(("writer", "step"), (pkb_search, pkb_list, pkb_fetch, read_file, write_file)),
    "coder": Role(("coder", "step"), (read_file, write_file, run_command)),
}
