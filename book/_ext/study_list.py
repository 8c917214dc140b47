"""The table that credits every study."""

from html import escape

from subrational import archives


def studies_html() -> str:
    rows = "".join(
        f'<tr><td><a href="{escape(study.link)}">{escape(study.citation)}</a><br>'
        f"<code>{study.name}</code></td>"
        f"<td>{escape(study.records)}. <em>{escape(study.caution)}</em></td>"
        f"<td>{escape(study.licence)}</td></tr>"
        for study in archives.studies()
    )
    return (
        '<div class="pst-scrollable-table-container">'
        '<table class="table tex2jax_ignore mathjax_ignore"><thead><tr><th>Study</th>'
        f"<th>Records</th><th>Licence</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )
