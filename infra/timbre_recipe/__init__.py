"""The parts of ``train_timbre.py``. All but ``gathering`` need only PyTorch and the networks."""
