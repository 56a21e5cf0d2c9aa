"""Run folders: config, log, checkpoint and lock."""
