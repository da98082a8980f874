import local_ray  # noqa: F401 (Ray reads its settings as it is imported, so this comes first.)
