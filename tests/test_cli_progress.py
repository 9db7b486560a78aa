import re

from arcwise.cli import progress as display


def work(progress):
    progress.start("Reading [a]", None, "words")
    progress.advance(1200)
    progress.start("Training", 10, "sentences")
    progress.advance(10)
    progress.epoch("parser", 1, {"LAS": 80.126, "updates": 3000})
    progress.warn("odd [b]")
    progress.finish()


def test_a_log_gets_a_line_for_each_task_or_epoch(capsys):
    work(display.LogProgress())
    out, err = capsys.readouterr()
    assert out == ""
    assert re.sub(r"[\d.]+ s\n", "T s\n", err).splitlines() == [
        "Reading [a]: 1,200 words in T s",
        "parser, epoch 1:  LAS 80.13  updates 3,000",
        "arcwise: warning: odd [b]",
    ]


def test_a_long_task_shows_signs_of_life(capsys, monkeypatch):
    monkeypatch.setattr(display, "LOG_INTERVAL", 0)
    work(display.LogProgress())
    assert "Training: 10 of 10 sentences so far" in capsys.readouterr().err


def test_a_quiet_run_still_warns(capsys):
    work(display.QuietProgress())
    assert capsys.readouterr() == ("", "arcwise: warning: odd [b]\n")


def test_a_terminal_gets_a_bar_and_its_cursor_back(capsys, monkeypatch):
    monkeypatch.setattr(display, "BAR_DELAY", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    work(display.BarProgress())
    out, err = capsys.readouterr()
    assert out == ""
    assert "10 of 10 sentences" in err
    assert "odd [b]" in err
    assert err.count("\x1b[?25l") == err.count("\x1b[?25h") == 2
