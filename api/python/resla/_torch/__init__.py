"""Resla inside PyTorch. Only a program that has imported PyTorch imports this."""
