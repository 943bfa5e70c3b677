"""Saved voices."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "voices",
        sa.Column("token_id", sa.Integer(), sa.ForeignKey("tokens.id"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("voice", sa.JSON(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
    )
