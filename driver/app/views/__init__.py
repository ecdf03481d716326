"""Every address of the app. A document is only ever named by its id."""

from driver.app.display import templates
from driver.app.views import (
    adding,
    ask,
    documents,
    library,
    reports,
    runs,
    settings,
    sources,
    tables,
)
from driver.app.visit import FORM_FILES, get, post, query_of
from tools.run.budget import Limits
from tools.run.options import LARGER_LIMITS

ROUTES = [
    get("/", ask.home),
    post("/ask", ask.ask),
    get("/runs/{run}", runs.show),
    post("/runs/{run}/stop", runs.stop),
    post("/runs/{run}/answer", runs.answer),
    get("/reports/d{id:int}", reports.show),
    get("/reports/d{id:int}/download/{format}", reports.save),
    post("/reports/d{id:int}/verify", reports.verify),
    get("/report.css", reports.stylesheet),
    get("/tables", tables.index),
    get("/tables/new", tables.new),
    post("/tables", tables.fill),
    get("/tables/d{id:int}", tables.show),
    get("/tables/d{id:int}/download/{format}", tables.save),
    post("/tables/d{id:int}/verify", reports.verify),
    get("/library", library.library),
    get("/history", library.history),
    post("/library/add", adding.add),
    post("/library/upload", adding.upload, adding.UPLOAD_BYTES),
    post("/library/examples", adding.add_examples),
    post("/library/sync", adding.sync),
    get("/documents/d{id:int}", documents.read),
    get("/documents/d{id:int}/pages/{page:int}.png", sources.picture),
    get("/notes/new", documents.edit_note),
    post("/notes/new", documents.save),
    get("/notes/d{id:int}", documents.edit_note),
    post("/notes/d{id:int}", documents.save),
    get("/forget", documents.confirm_forgetting),
    post("/forget", documents.forget),
    get("/settings", settings.show),
    post("/settings/key", settings.set_key),
    post("/settings/doctor", settings.doctor),
]

templates.globals.update(
    FORM_FILES=FORM_FILES,
    UPLOAD_BYTES=adding.UPLOAD_BYTES,
    LIMITS=Limits(),
    LARGER_LIMITS=LARGER_LIMITS,
    SHOWN=sources.SHOWN,
    WIDTHS=sources.WIDTHS,
    query_of=query_of,
)
