"""The pipeline: source, codebook, steps, method, findings. It reads no files.

``--help`` imports the settings, the registry, and through that every method and finding. So those files import
numerical libraries only inside functions, or through the package's lazy names such as ``eigenatlas.spatial``.
"""
