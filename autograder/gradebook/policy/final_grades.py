"""Apply the policy files to a class's raw scores."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from assignment.errors import UserError
from assignment.text import shell_word
from autograder.gradebook.policy.absence import Absences, sort_absent
from autograder.gradebook.policy.adjustments import read_adjustments
from autograder.gradebook.policy.columns import read_policy_sheet, unused_column_notes
from autograder.gradebook.policy.files import PolicyFiles, marks_in
from autograder.gradebook.policy.graded_class import GradedClass
from autograder.gradebook.policy.grades import ZERO, Grade, grade_of, refuse_slips
from autograder.gradebook.policy.lateness import days_late, with_lost_extension
from autograder.gradebook.policy.marks import COLUMNS, OUT_OF, Item, Marks, MarksSheet
from autograder.gradebook.policy.people import Person
from autograder.gradebook.policy.sections import Selection
from autograder.gradebook.policy.settings import CoursePolicy, read_settings
from autograder.gradebook.sheets.sheet import Sheet
from autograder.gradebook.sheets.values import rounded
from autograder.spec.results import OUTDATED

OTHER_POINTS = (
    "the points of {} have changed since they were marked; mark them again in `autograder review`, "
    f"or correct their points and their `{OUT_OF}` in marks.csv"
)
LOST_EXTENSION = "they are late, but Moodle shows an extension; give it in extensions.csv"
ZEROS = "Handed in nothing, so 0"

Edits = Mapping[tuple[str, str], tuple[Decimal, str]]  # points and comment, by submission and item
Notes = dict[str, Sequence[object]]  # what the TA should know, and about whom or what


class StaffPoints:
    """What marks.csv and adjustments.csv give each student."""

    def __init__(
        self, graded: GradedClass, marked: list[Sheet], edits: Edits, adjusted: Sheet | None
    ) -> None:
        self._graded, marks = graded, Marks(graded.items)
        marks.read(marked, graded.people)
        for (submission, item), (points, comment) in edits.items():
            for person in graded.people.sharing(submission):
                own = marks.given[person]
                if item in own and (person, item) not in marks.exceptions:
                    own[item] = own[item]._replace(points=points, comment=comment)
        self.adjustments = read_adjustments(adjusted, graded.people, marks) if adjusted else {}
        self.marks = dict(marks.given)
        self.with_final_score = {it for it, own in self.adjustments.items() if own[0].is_final}
        # A course with no marks.csv may give the points of its one question as an adjustment.
        self.marked_by_adjusting = [
            it for it in self.adjustments if not marked and self._fits_the_question(it)
        ]

    def items_for(self, person: Person) -> dict[str, Item]:
        """The items that bear on a student's grade."""
        graded = self._graded
        if person in self.marked_by_adjusting:
            return {}
        if person.result is None:
            zeros = {name: Item(ZERO, item.max_score) for name, item in graded.items.items()}
            return (zeros | graded.questions) if person in self.marks else {}
        return graded.students[person.result.student].items

    def changed_since_marking(self, person: Person) -> list[str]:
        digests = self._graded.students[person.result.student].digests if person.result else {}
        marked = {name: it.digest for name, it in self.marks.get(person, {}).items() if it.digest}
        return [name for name in marked if name in digests and marked[name] != digests[name]]

    def out_of_other_points(self, person: Person) -> list[str]:
        """12 of 12 is not 12 of 20, and only the marker knows what it becomes."""
        items, marks = self._graded.items, self.marks.get(person, {})
        return [it for it in marks if marks[it].out_of not in (None, rounded(items[it].max_score))]

    def refuse_losing_marks(self, files: PolicyFiles, people: Collection[Person]) -> None:
        """`--marks` stands in for the folder's own files, and must not lose a mark of theirs."""
        graded, read = self._graded, {path.resolve() for path in files.paths}
        for path in marks_in(graded.folder):
            if path.resolve() in read:
                continue
            for person, item in _marked_in(path, graded):
                if person in people and item not in self.marks.get(person, {}):
                    raise UserError(
                        f"--marks takes the place of {path}, and so {person} would lose their mark "
                        f"for {item}. To use that file too, add --marks {shell_word(path)}. If its "
                        f"marks should not count, move it out of {graded.folder}"
                    )

    def _fits_the_question(self, person: Person) -> bool:
        has_score = person.result is not None and person.result.score is not None
        if len(self._graded.questions) != 1 or person in self.marks or not has_score:
            return False
        (question,) = self._graded.questions.values()
        changes = (each.points for each in self.adjustments[person] if not each.is_final)
        return any(0 <= points <= question.max_score for points in changes)


def _marked_in(path: Path, graded: GradedClass) -> Iterator[tuple[Person, str]]:
    """A file or a row that cannot be used may be the very reason why another file was given."""
    with suppress(UserError):
        sheet = MarksSheet(Sheet(path, *COLUMNS), graded.people, Marks(graded.items))
        for row in sheet.rows:
            with suppress(UserError):
                if sheet.mark_in(row, item := sheet.item_in(row)):
                    yield from ((person, item) for person in sheet.people_in(row))


def apply_policy(
    graded: GradedClass,
    files: PolicyFiles,
    sheets: Mapping[str, Sheet],
    edits: Edits,
    selection: Selection,
) -> tuple[list[Grade], Notes]:
    """`edits` are the marks that an edit of a reusable comment has not reached yet."""
    settings, people = read_settings(files.policy), graded.people
    late = days_late(people, settings, sheets)
    extended = with_lost_extension(late, people, sheets)
    marked = [read_policy_sheet("marks", path) for path in files.all_marks]
    staff = StaffPoints(graded, marked, edits, sheets.get("adjustments"))
    outsiders = graded.outsiders()
    absences = sort_absent(
        [person for person in people if not person.result and person not in staff.with_final_score],
        people,
        by_hand={*staff.marks, *staff.adjustments},
        strays=[*outsiders.values(), *graded.run.unmatched],
        lost=graded.lost(),
    )
    all_points = sum((item.max_score for item in graded.items.values()), ZERO)

    def grade(person: Person) -> Grade:
        is_outdated = person.result and person.result.student in graded.outdated
        if is_outdated and person not in staff.with_final_score:
            return Grade(person, None, OUTDATED)
        if person in extended and person not in staff.with_final_score:
            return Grade(person, None, LOST_EXTENSION)
        if person in absences.withheld:
            return Grade(person, None, absences.withheld[person])
        if person not in staff.with_final_score and (stale := staff.out_of_other_points(person)):
            return Grade(person, None, OTHER_POINTS.format(", ".join(stale)))
        marks, adjustments = staff.marks.get(person, {}), staff.adjustments.get(person, ())
        items, days = staff.items_for(person), late.get(person, 0)
        final = grade_of(person, items, marks, days, settings.late_penalty, adjustments)
        refuse_slips(final, adjustments, all_points)
        return final

    chosen = selection.of(list(people))
    staff.refuse_losing_marks(files, chosen - staff.with_final_score)
    blank = set(absences.left_blank)
    in_order = [it for it in sorted(people, key=lambda it: it.id) if it in chosen]
    grades = [grade(it) for it in in_order if it not in blank]
    for each in grades:
        partners = people.with_partners(each.person)
        each.partners_left_out = [grade(it) for it in partners if it not in chosen]
    notes: Notes = {
        **unused_column_notes(sheets, marked),
        "The late penalty is in percent, so for a tenth write 10 and not": [
            it.percent_per_day
            for it in [settings.late_penalty]
            if it and 0 < it.percent_per_day < 1
        ],
        "Results that are not in the class": [*outsiders],
        "Left out, as the roster gives them no section or TA": selection.unassigned(people),
        "Their work has changed since it was marked, and the mark still counts": [
            f"{it}: {item}" for it in in_order for item in staff.changed_since_marking(it)
        ],
    }
    for note, about in _notes(grades, absences, staff, files, settings, late).items():
        notes[note] = [person for person in about if person in chosen]
    return grades, notes


def _notes(
    grades: Sequence[Grade],
    absences: Absences,
    staff: StaffPoints,
    files: PolicyFiles,
    settings: CoursePolicy,
    timed: Collection[Person],
) -> Notes:
    results = {grade.person: grade.person.result for grade in grades if grade.person.result}
    why_blank = absences.doubt or "those in roster.csv get 0"
    return {
        ZEROS: absences.zeros,
        f"No submission and no grade ({why_blank})": absences.left_blank,
        "Given their group's score": [it for it in results if "download" not in it.identities],
        "Not in the roster": [
            it for it in results if files.roster and "roster" not in it.identities
        ],
        "Matched by id, but the download has another name for them": [
            it for it in results if it.has_two_names
        ],
        "Taken as on time, as Moodle's worksheet and late.csv give no time": [
            it
            for it in results
            if settings.late_penalty and results[it].origin.layout == "moodle" and it not in timed
        ],
        "Late penalty": [grade.person for grade in grades if grade.penalty],
        "Late, but policy.yaml sets no late_penalty": [
            it for it in results if results[it].origin.late and not settings.late_penalty
        ],
        "Adjusted": list(staff.adjustments),
        "Adjustment taken as the question's mark, as there is no marks.csv": (
            staff.marked_by_adjusting
        ),
        "Final score in place of their marks": [
            it for it in staff.marks if it in staff.with_final_score
        ],
    }
