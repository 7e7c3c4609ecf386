"""Simulate each p-value, interval, limit and rule, and print its actual rate beside the stated one."""
