"""Opens a dashboard. This stands in for Grafana's server: its variables, macros and data sources."""

import json
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import psycopg

DASHBOARDS = Path(__file__).resolve().parents[2] / "grafana" / "dashboards"
FILES = sorted(DASHBOARDS.glob("*/*.json"))

DAY = 86_400
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "y": 365 * DAY}
_STEPS = (1, 60, 600, 3600, 6 * 3600, DAY, 7 * DAY)
_MOST_POINTS = 1500
_REFERENCE = re.compile(r"\$\{(\w+):(\w+)\}|\$([a-z]\w*)")
_ALL = "$__all"
_FIELD_TYPES = {"timestamptz": "time", "text": "string", "varchar": "string", "bool": "boolean"}


def load(history, name):
    return json.loads((DASHBOARDS / history / f"bhi-{name}.json").read_text())


def _seconds(span):
    return int(span[:-1]) * _UNITS[span[-1]] if span else 0


def _moment(seconds):
    return datetime.fromtimestamp(seconds, UTC)


@dataclass
class View:
    options: dict = field(default_factory=dict)  # Of each variable.
    panels: dict = field(default_factory=dict)  # By title: a table's rows, or each series by its name.
    cells: dict = field(default_factory=dict)  # A table's rows as they are worded.
    texts: dict = field(default_factory=dict)  # All that can be read in each panel.
    annotations: dict = field(default_factory=dict)  # By name: (time, text).
    empty: list = field(default_factory=list)  # The queries that gave no value.
    faults: list = field(default_factory=list)


class Viewer:
    def __init__(self, prometheus, database_url, screen):
        self._prometheus, self._database_url, self.screen = prometheus, database_url, screen

    def open(self, board, start=None, end=None, theme="dark", **chosen):
        view = self.look_at(board, start, end, theme, **chosen)
        assert not view.faults, view.faults
        return view

    def look_at(self, board, start=None, end=None, theme="dark", **chosen):
        self._now = int(time.time())
        ends = (start or board["time"]["from"], end or board["time"]["to"])
        self._range = [self._now + _seconds(text.removeprefix("now")) for text in ends]
        self._view, self._values, self._types = View(), {}, {}
        for variable in board["templating"]["list"]:
            self._choose(variable, chosen.get(variable["name"]))
        drawn = self.screen.draw(list(map(self._with_replies, board["panels"])), theme)
        for panel, content in zip(board["panels"], drawn, strict=True):
            self._note(panel, content)
        for annotation in board["annotations"].get("list", ()):
            self._view.annotations[annotation["name"]] = self._annotation(annotation)
        return self._view

    def query(self, expression):
        return self._prometheus.query(expression)

    def _is_sql(self, owner):
        source = owner["datasource"]
        assert self._types[source["uid"]] == source["type"]
        return source["type"] != "prometheus"

    def _choose(self, variable, chosen):
        if variable["type"] == "datasource":
            self._types[f"${{{variable['name']}}}"] = variable["query"]
            return
        options = self._view.options[variable["name"]] = self._options(variable)
        wanted = chosen or variable.get("current", {}).get("value") or []
        if wanted == _ALL:
            values = variable.get("allValue") or options
        else:
            values = [one for one in ([wanted] if isinstance(wanted, str) else wanted) if one in options]
            assert not chosen or values, f"{chosen} is not on offer"
            values = values or options[:1]
        self._values[variable["name"]] = values, variable["multi"]

    def _options(self, variable):
        query = variable["query"]
        if self._is_sql(variable):
            types, rows = self._sql(query, self._range)
            assert list(types) == ["__text", "__value"]
            return [row["__value"] for row in rows]
        if found := re.fullmatch(r"label_values\((.+), (\w+)\)", query):
            asked = {"match[]": self._promql(found[1]), "start": self._range[0], "end": self._range[1]}
            return self._counted(
                query, self._prometheus.get(f"/api/v1/label/{found[2]}/values", **asked)["data"]
            )
        result = self._instant(re.fullmatch(r"query_result\((.+)\)", query)[1], self._range)
        lines = (",".join(f'{name}="{value}"' for name, value in one["metric"].items()) for one in result)
        return [re.search(variable["regex"].strip("/"), line)[1] for line in lines]

    def _counted(self, query, result, has_values=True):
        if not (result and has_values):
            self._view.empty.append(query)
        return result

    def _promql(self, expression):
        def escaped(reference):
            values, multi = self._values[reference[3]]
            if isinstance(values, str):  # A variable's own "All" goes in as it is.
                return values
            if not multi:
                return "".join(values)
            return f"({'|'.join(re.sub(r'[][$^*{}+?.()|]', _twice_escaped, value) for value in values)})"

        expanded = _REFERENCE.sub(escaped, expression.replace("${__to:date:seconds}", str(self._range[1])))
        assert not re.search(r"(?<!\\)\$\D", expanded), expanded
        return expanded

    def _sql(self, query, span):
        """Each column's type, and the rows."""

        def quoted(reference):
            values, _ = self._values[reference[1]]
            assert reference[2] == "sqlstring"
            assert not isinstance(values, str)
            return ",".join("'" + value.replace("'", "''") + "'" for value in values)

        first, last = (f"'{_moment(end):%Y-%m-%dT%H:%M:%SZ}'" for end in span)
        sql = re.sub(r"\$__timeFilter\((\w+)\)", rf"\1 BETWEEN {first} AND {last}", query)
        sql = _REFERENCE.sub(quoted, sql.replace("$__timeFrom()", first).replace("$__timeTo()", last))
        assert "$" not in sql, sql
        with psycopg.connect(self._database_url, row_factory=psycopg.rows.dict_row) as connection:
            reply = connection.execute(sql)
            types = {one.name: _FIELD_TYPES.get(one.type_display, "number") for one in reply.description}
            rows = reply.fetchall()
        filled = any(value is not None for row in rows for name, value in row.items() if name != "time")
        return types, self._counted(query, rows, filled)

    def _instant(self, expression, span):
        query = self._promql(expression.replace("$__range", f"{span[1] - span[0]}s"))
        reply = self._prometheus.post("/api/v1/query", query=query, time=span[1])
        assert reply["data"]["resultType"] == "vector"
        return self._counted(expression, reply["data"]["result"])

    def _over_time(self, target, span):
        least = max((span[1] - span[0]) / _MOST_POINTS, _seconds(target.get("interval")))
        step = next(step for step in _STEPS if step >= least)
        start, end = (moment // step * step for moment in span)
        query = self._promql(target["expr"].replace("$__interval", f"{step}s"))
        reply = self._prometheus.post("/api/v1/query_range", query=query, start=start, end=end, step=step)
        return self._counted(target["expr"], reply["data"]["result"])

    def _with_replies(self, panel):
        span = [self._now - _seconds(panel["timeFrom"]), self._now] if "timeFrom" in panel else self._range
        replies = [
            {"refId": target["refId"], "fields": fields}
            for target in panel.get("targets", ())
            # A query that finds nothing gets one frame with no fields.
            for fields in (self._sql_frames if self._is_sql(panel) else self._frames)(target, span) or [[]]
        ]
        return panel | {"span": span, "replies": replies}

    def _frames(self, target, span):
        assert target["instant"] != target["range"]
        frames = []
        for one in (
            self._instant(target["expr"], span) if target["instant"] else self._over_time(target, span)
        ):
            times, values = zip(*one.get("values") or [one["value"]], strict=True)
            legend = target["legendFormat"]
            config = {} if legend == "__auto" else {"displayNameFromDS": _legend(legend, one)}
            value = _field("Value", "number", map(float, values)) | {
                "labels": one["metric"],
                "config": config,
            }
            frames.append([_field("Time", "time", map(_moment, times)), value])
        return frames

    def _sql_frames(self, target, span):
        types, rows = self._sql(target["rawSql"], span)
        if target["format"] == "time_series" and rows:
            times = [row["time"] for row in rows]
            assert times == sorted(times)
            if list(types) == ["time", "metric", "value"]:
                cells = {(row["time"], row["metric"]): row["value"] for row in rows}
                assert len(cells) == len(rows), "a series keeps one value for each moment"
                names = sorted({name for _, name in cells})
                rows = [
                    {"time": at} | {name: cells.get((at, name)) for name in names} for at in sorted({*times})
                ]
                types = {"time": "time"} | dict.fromkeys(names, "number")
            assert "string" not in types.values()
        return rows and [[_field(name, kind, (row[name] for row in rows)) for name, kind in types.items()]]

    def _note(self, panel, content):
        view, title = self._view, panel["title"]
        view.texts[title] = content["text"].removeprefix(title).strip()
        view.faults += [f"{title} {fault}" for fault in content["faults"]]
        frames = [] if content["isEmpty"] else list(filter(None, content["frames"]))
        if panel["type"] == "table":
            fields = frames[0] if frames else []
            view.panels[title] = _rows({one["name"]: _values(one) for one in fields})
            view.cells[title] = _rows({one["name"]: one["texts"] for one in fields})
        elif panel["type"] in ("stat", "bargauge"):
            view.panels[title] = dict(content["numbers"])
        elif panel["type"] != "text":
            series = [(one["name"], _points(along, one)) for along, *others in frames for one in others]
            view.panels[title] = dict(series)
            assert len(series) == len(view.panels[title]), f"{title} has two series of one name"

    def _annotation(self, annotation):
        if self._is_sql(annotation):
            _, rows = self._sql(annotation["target"]["rawSql"], self._range)
            assert all(isinstance(row["time"], datetime) and row["text"] for row in rows)
            return [(row["time"], row["text"]) for row in rows]
        return sorted(
            (_moment(at), _legend(annotation["titleFormat"], one))
            for one in self._over_time(annotation["target"], self._range)
            for at, value in one["values"]
            if float(value) > 0
        )


def _field(name, kind, values):
    plain = {datetime: lambda at: 1000 * at.timestamp(), Decimal: float}
    return {"name": name, "type": kind, "values": [plain.get(type(one), lambda x: x)(one) for one in values]}


def _values(field):
    return [_moment(one / 1000) if one and field["type"] == "time" else one for one in field["values"]]


def _rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _points(along, field):
    return {at: value for at, value in zip(_values(along), field["values"], strict=True) if value is not None}


def _twice_escaped(special):
    return "\\\\" + special[0]


def _legend(pattern, series):
    return re.sub(r"\{\{(\w+)\}\}", lambda label: series["metric"].get(label[1], ""), pattern)
