"""Views of the event stream: the run record, the log and the report."""
