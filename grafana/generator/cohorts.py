"""A saved cohort's benchmarks. Both variants read Prometheus, from the day on which the cohort was saved."""

from grafana_foundation_sdk.builders import dashboard

from grafana.generator.frame import Panel, board, choice, credits, service_link
from grafana.generator.panels import chart
from grafana.generator.queries import BHI, MODELS, PROGRESS, History, latest, named, over_time
from grafana.generator.standings import ranking
from grafana.generator.styles import with_limits

_CHOSEN = 'cohort="$cohort"'
_LINES = 10


def cohorts(history: History) -> dashboard.Dashboard:
    judged = latest("cohort_verdict", _CHOSEN, 'verdict!="insufficient"')
    most_run = f"topk({_LINES}, {MODELS.now(_CHOSEN, of='cohort')} and on (benchmark) ({judged} == 1))"
    about = f"Of the {_LINES} judged benchmarks on which the most models of this cohort have a score."
    trends = {
        figure: named(f"{figure.now(_CHOSEN, of='cohort')} and on (benchmark) {most_run}")
        for figure in (BHI, PROGRESS)
    }
    table = ranking("For this cohort's models", latest("cohort_info", _CHOSEN), _CHOSEN)
    panels: list[Panel] = [
        table.no_value("No cohort with enough models is saved in bhi.toml.").height(16),
        *(
            chart(figure.title, about, [over_time(query, "{{name}}")], with_limits(figure))
            for figure, query in trends.items()
        ),
        credits(),
    ]
    return (
        board(history, "Cohorts", "Which benchmarks still measure a saved cohort's models.", panels)
        .time("now-90d", "now")
        .link(service_link("Open in bhi-monitor", "/?cohort=${cohort}"))
        .with_variable(choice("cohort", "Cohort", "label_values(bhi_cohort_info, cohort)"))
    )
