"""Translating a script's sentences, so that each fits the time that the original took."""
