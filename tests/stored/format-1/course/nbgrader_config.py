c = get_config()
c.CourseDirectory.course_id = 'course'

# `nbgrader autograde` hands torch-lab-kit's labs to its confined grader, and no other assignment.
c.Autograde.exporter_class = "autograder.publishing.course.hook.TorchLabs"
