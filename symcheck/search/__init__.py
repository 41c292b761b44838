"""Untrusted: finds what to ask the kernel. It may be clever and wrong, and proves nothing."""
