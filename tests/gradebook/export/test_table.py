from tests.gradebook.export.exported import export, pages, rows
from tests.review.invented import result


def test_users_text_stays_text_in_the_export(tmp_path):
    roster = "student,name,group\nana,=cmd(),A\n../bo,\x1b[2J<script>,A\n"
    done = export(
        tmp_path, [result("ana", 50)], roster=roster, adjustments="student,points\nana,-2"
    )
    assert (rows(done)["ana"]["name"], rows(done)["ana"]["adjustment"]) == ("'=cmd()", "-2")
    assert "\x1b" not in done.text()
    assert sorted(pages(done)) == ["_._bo/feedback.html", "ana/feedback.html"]
    assert "<script>" not in "".join(pages(done).values())
