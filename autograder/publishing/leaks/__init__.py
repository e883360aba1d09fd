"""Search what students will receive for what they must not."""
