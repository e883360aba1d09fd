BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('b6c8b22bb82d459898e77a771533af70','tiles',NULL,'course');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('666fdeb910134d70ad2760e9c6f33d29','graded-Flat','c6fca1466ba44adcb116d2c2ef4b9026','GradeCell');
INSERT INTO "base_cell" VALUES('6e2b8576a61848798ab01ee43c07f0cd','graded-Deep','c6fca1466ba44adcb116d2c2ef4b9026','GradeCell');
INSERT INTO "base_cell" VALUES('6367c04c83d54cb1b66ffe73cc987e0c','graded-Extra','c6fca1466ba44adcb116d2c2ef4b9026','GradeCell');
INSERT INTO "base_cell" VALUES('1eadaed97d2846f4a7b2f03bae155fb6','written','c6fca1466ba44adcb116d2c2ef4b9026','GradeCell');
INSERT INTO "base_cell" VALUES('aa29f830342e46bc995556bb8fcebb41','answer-Flat','c6fca1466ba44adcb116d2c2ef4b9026','SolutionCell');
INSERT INTO "base_cell" VALUES('600f9037d8914e1898affdfa20b3588a','answer-Deep','c6fca1466ba44adcb116d2c2ef4b9026','SolutionCell');
INSERT INTO "base_cell" VALUES('cd60356230bb476996a72ec9bdb2d963','answer-Extra','c6fca1466ba44adcb116d2c2ef4b9026','SolutionCell');
INSERT INTO "base_cell" VALUES('c5446b340bd247caa7721437669e4b25','written','c6fca1466ba44adcb116d2c2ef4b9026','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('ff7ff4a1e80148aebf109c2ac28aa6dc','8629a431e71a4bb89784c2f658fa29ed','aa29f830342e46bc995556bb8fcebb41',NULL,NULL);
INSERT INTO "comment" VALUES('ae52c1d2ee684d8a951f54e205739c14','8629a431e71a4bb89784c2f658fa29ed','600f9037d8914e1898affdfa20b3588a',NULL,NULL);
INSERT INTO "comment" VALUES('dc917ac9c1754135a54a438f19b29dcf','8629a431e71a4bb89784c2f658fa29ed','cd60356230bb476996a72ec9bdb2d963','No response.',NULL);
INSERT INTO "comment" VALUES('307d1d838f99472a8b8658be160428f4','8629a431e71a4bb89784c2f658fa29ed','c5446b340bd247caa7721437669e4b25',NULL,'Say why.');
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('course');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('185b0761f6064372a202ca78db2175fe','8629a431e71a4bb89784c2f658fa29ed','666fdeb910134d70ad2760e9c6f33d29',8.5,NULL,NULL,0);
INSERT INTO "grade" VALUES('6ac72061262740eb8d2734d4e743b107','8629a431e71a4bb89784c2f658fa29ed','6e2b8576a61848798ab01ee43c07f0cd',9.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('b01848f598144a11a5db9249f2985c6d','8629a431e71a4bb89784c2f658fa29ed','6367c04c83d54cb1b66ffe73cc987e0c',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ef959cc87c574cd497b8dfab6a0b5179','8629a431e71a4bb89784c2f658fa29ed','1eadaed97d2846f4a7b2f03bae155fb6',NULL,3.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('666fdeb910134d70ad2760e9c6f33d29',8.5,'code');
INSERT INTO "grade_cells" VALUES('6e2b8576a61848798ab01ee43c07f0cd',11.5,'code');
INSERT INTO "grade_cells" VALUES('6367c04c83d54cb1b66ffe73cc987e0c',0.0,'code');
INSERT INTO "grade_cells" VALUES('1eadaed97d2846f4a7b2f03bae155fb6',4.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('c6fca1466ba44adcb116d2c2ef4b9026','tiles','b6c8b22bb82d459898e77a771533af70','{"name": "torch-lab-kit-is-not-loaded-by-nbgrader_config.py", "display_name": "None"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('aa29f830342e46bc995556bb8fcebb41');
INSERT INTO "solution_cells" VALUES('600f9037d8914e1898affdfa20b3588a');
INSERT INTO "solution_cells" VALUES('cd60356230bb476996a72ec9bdb2d963');
INSERT INTO "solution_cells" VALUES('c5446b340bd247caa7721437669e4b25');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('55cfef15216446759bed707fa4c2ccd0','setup','code',1,'# Run this cell first. It loads the lab''s package from the file beside this notebook.
import os, sys, tempfile, zipfile

if "assignment" not in sys.modules and os.path.exists(''torch_lab_kit_tiles-0.1.0-py3-none-any.whl''):
    _package = tempfile.TemporaryDirectory()
    zipfile.ZipFile(''torch_lab_kit_tiles-0.1.0-py3-none-any.whl'').extractall(_package.name)
    sys.path.insert(0, _package.name)
import assignment

def check_saved(task, bonus=False):
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError("Not graded: nbgrader_config.py did not load torch-lab-kit''s grader.")
    report = assignment.check(".", task=task, lab=''tiles'', show=False)
    assert report.passed or bonus, f"Your saved work does not pass yet.\n{report}"
    print(task, "passes." if report.passed else "does not pass yet. It is a bonus.")','073c85bf5ebb52fe2a623905e208da0c','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('6203e7ed76dc47b4b561e43220c53740','answer-Flat','code',0,'class Flat(nn.Module):
    def __init__(self):
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x):
        # YOUR CODE HERE
        raise NotImplementedError','e660edc4b56095fe22e2cbe38dfa3c9f','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('ceb47455ca8d4da5910cb8a9f83e748a','graded-Flat','code',1,'# Graded. Save the notebook, then run this cell to check the files that you will hand in.
check_saved("Flat")','d277234dc4f2a1993b770fcde291f98a','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('0fa5eb59cd274947a49ddcd576b7dd58','answer-Deep','code',0,'class Deep(nn.Module):
    def __init__(self):
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x):
        # YOUR CODE HERE
        raise NotImplementedError','4f28a20a9a5cfb4557d32000841fb6d3','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('54bbe79718e347a1b3db875f1a9fa813','graded-Deep','code',1,'# Graded. Save the notebook, then run this cell to check the files that you will hand in.
check_saved("Deep")','79f26f1948f01e15423bc86f8ea6f136','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('496fd98959da44f8bbf9e3c188e7f05c','answer-Extra','code',0,'class Extra(nn.Module):
    def __init__(self):
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x):
        # YOUR CODE HERE
        raise NotImplementedError','b75af14691c2c783cb8e5c9526601281','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('9d93ef353f05433399d952ad400ca0ac','graded-Extra','code',1,'# Graded. Save the notebook, then run this cell to check the files that you will hand in.
check_saved("Extra", bonus=True)','eca9d02b7948418aa380e0479a3aa6b8','c6fca1466ba44adcb116d2c2ef4b9026');
INSERT INTO "source_cell" VALUES('d55377ad8d91460a9f19ce8d62bf3401','written','markdown',0,'YOUR ANSWER HERE','a815620430de824c6bc6479b8abc3284','c6fca1466ba44adcb116d2c2ef4b9026');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('ada',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('a4539128352f4982aec04dc4aeff8d24','b6c8b22bb82d459898e77a771533af70','ada','2027-03-01 09:00:00.000000',NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('8629a431e71a4bb89784c2f658fa29ed','a4539128352f4982aec04dc4aeff8d24','c6fca1466ba44adcb116d2c2ef4b9026',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
