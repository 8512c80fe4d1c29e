"""Several rows belong to one independent unit, such as a patient's eyes or lesions."""
