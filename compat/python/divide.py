"""A stub for the error boundary: a tool with an output schema that answers with an explicit error."""

from typing import Annotated

from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel

app = FastMCP("divide", log_level="CRITICAL")


class Quotient(BaseModel):
    value: float


@app.tool()
def divide(a: float, b: float) -> Annotated[CallToolResult, Quotient]:
    if b == 0:
        return CallToolResult(content=[TextContent(type="text", text="Division by zero")], isError=True)
    return CallToolResult(content=[], structuredContent={"value": a / b})


app.run()
