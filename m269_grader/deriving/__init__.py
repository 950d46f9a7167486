"""The front end for an assignment that nbgrader alone made."""
