"""A stock server on sqlite, in a faulty and a sound form. Usage: python server.py <faulty|sound>"""

import sqlite3
import sys

from mcp.server.fastmcp import FastMCP

FAULTY = sys.argv[1] == "faulty"
app = FastMCP("stock", log_level="CRITICAL")
db = sqlite3.connect("stock.db", isolation_level=None)
db.execute("create table if not exists parts (id integer primary key, name text, units integer)")
db.execute("insert or ignore into parts values (1, 'Hex bolt', 40), (2, 'Wing nut', 12)")


@app.tool(annotations={"readOnlyHint": True})
def list_parts() -> list[dict]:
    return [{"id": id, "name": name} for id, name in db.execute("select id, name from parts")]


@app.tool(annotations={"readOnlyHint": True})
def get_units(part_id: int) -> int:
    row = db.execute("select units from parts where id = ?", (str(part_id),)).fetchone()
    if row is None and not FAULTY:
        raise ValueError("No such part")
    return row[0]


@app.tool(annotations={"readOnlyHint": True})
def search_parts(query: str) -> str:
    if not FAULTY and not query.strip():
        raise ValueError("Give a query")
    names = [name for (name,) in db.execute("select name from parts") if query.lower() in name.lower()]
    return "\n".join(names) or "No parts found."


@app.tool(annotations={"readOnlyHint": True})
def count_boxes(large: bool) -> int:
    return "a few" if FAULTY and large else 3


app.run()
