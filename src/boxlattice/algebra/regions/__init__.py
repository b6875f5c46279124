"""The Boolean algebra of finite unions of boxes."""
