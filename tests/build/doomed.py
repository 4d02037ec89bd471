"""A build that sends itself SIGKILL some SQL statements into a stage, and first prints its workers' ids.

python doomed.py FOLDER WORKSPACE STAGE STATEMENTS
"""

import os
import signal
import sqlite3
import sys
from pathlib import Path

import psutil

os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
sys.path.insert(0, os.environ["PYTHONPATH"])

import annotated

from factloom import build_knowledge_base

folder, workspace, stage, statements = sys.argv[1:]
left, connect = None, sqlite3.connect


def die():
    print(*(child.pid for child in psutil.Process().children(recursive=True)), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def count_down(_):
    global left
    if left is not None and (left := left - 1) < 0:
        die()


def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(count_down)
    return db


def watch(event):
    global left
    if (event.event, getattr(event, "stage", None)) == ("stage_started", stage):
        left = int(statements)
    elif (event.event, getattr(event, "stage", None)) == ("stage_finished", stage):
        die()


sqlite3.connect = traced
build_knowledge_base(folder, workspace, pipeline=annotated.pipeline(), max_workers=2, on_event=watch)
