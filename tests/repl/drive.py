"""Runs a command on a pseudo-terminal. Reads {command, columns, steps} as JSON, and writes {outputs, code}.

A step sends its keys, or its signals, and then waits for its text to appear. With no text it waits for the end.
"""
import fcntl
import json
import os
import pty
import select
import signal
import struct
import sys
import termios

PATIENCE_SECONDS = 60


def read_until(terminal, text):
    seen = b""
    while not text or text.encode() not in seen:
        if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
            sys.exit(f"waited in vain for {text!r} after {seen!r}")
        try:
            seen += os.read(terminal, 1 if text else 4096)
        except OSError:
            if text:
                sys.exit(f"ended without {text!r} after {seen!r}")
            break
    return seen.decode(errors="replace")


def main():
    plan = json.load(sys.stdin)
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, plan["columns"], 0, 0))
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvp(plan["command"][0], plan["command"])
    outputs = []
    try:
        for step in plan["steps"]:
            os.write(terminal, step.get("keys", "").encode())
            for _ in range(step.get("signals", 0)):
                os.kill(child, signal.SIGINT)
            # Where there is no output to wait for, the keys are repeated until the command ends.
            while step.get("repeat") and not ended(child):
                os.write(terminal, step["keys"].encode())
            outputs.append(read_until(terminal, step.get("text")))
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    json.dump({"outputs": outputs, "code": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}, sys.stdout)


def ended(child):
    select.select([], [], [], 0.25)
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


main()
