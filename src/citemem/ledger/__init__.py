"""Operations, and the state that their replay gives."""
